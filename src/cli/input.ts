/** What a person hands to a command: a file, or standard input. */
import { createReadStream } from "node:fs";
import { messageOf, UserError } from "../base/user-error.ts";
import { decode } from "../files/text.ts";

const MAX_INPUT_BYTES = 4 * 2 ** 20;
const CAUSES: Record<string, string> = { ENOENT: "there is no such file", EISDIR: "it is a folder" };

/** Undefined if there is more. A pipe or a device tells no size, so the limit is kept while reading. */
async function readAtMost(stream: AsyncIterable<Uint8Array>, maxBytes: number): Promise<Uint8Array | undefined> {
  const chunks: Uint8Array[] = [];
  let length = 0;
  for await (const chunk of stream) {
    chunks.push(chunk);
    length += chunk.length;
    if (length > maxBytes) return undefined;
  }
  return Buffer.concat(chunks);
}

/** A file that a person named on the command line. */
export async function readGiven(path: string, what: string, maxBytes = MAX_INPUT_BYTES): Promise<Uint8Array> {
  const refuse = (cause: string): never => {
    throw new UserError(`Cannot read the ${what} ${path}: ${cause}. Name another file.`);
  };
  const bytes = await readAtMost(createReadStream(path), maxBytes).catch((error) =>
    refuse(CAUSES[error.code] ?? messageOf(error)),
  );
  return bytes ?? refuse(`it is over ${Math.round(maxBytes / 2 ** 20)} MiB`);
}

/** The text of standard input, to its end. */
export async function readInput(): Promise<string> {
  const bytes = await readAtMost(Bun.stdin.stream(), MAX_INPUT_BYTES);
  if (bytes) return decode(bytes);
  throw new UserError("Standard input is over 4 MiB. Give a part of it.");
}
