/** Puts the embedding model in `.tools/`: from the folder that LOA_MODEL_FOLDER names, or else from the model hub. */
import { existsSync, renameSync } from "node:fs";
import { join } from "node:path";
import { MODEL } from "../../wasm/model.ts";

const checksum = (bytes: Uint8Array) => Bun.CryptoHasher.hash("sha256", bytes, "hex");

async function obtain(name: string): Promise<Uint8Array> {
  const { LOA_MODEL_FOLDER: folder, HF_ENDPOINT: hub = "https://huggingface.co" } = process.env;
  if (folder) return Bun.file(join(folder, name)).bytes();
  console.error(`Getting ${name} of ${MODEL.name}…`);
  const url = `${hub}/${MODEL.name}/resolve/${MODEL.revision}/${name}`;
  const response = await fetch(url, { signal: AbortSignal.timeout(15 * 60_000) });
  if (!response.ok) throw new Error(`${url} answered ${response.status}`);
  return response.bytes();
}

export async function fetchModel(checkout: string): Promise<void> {
  for (const [name, expected] of Object.entries(MODEL.files)) {
    const target = join(checkout, MODEL.folder, name);
    if (existsSync(target) && checksum(await Bun.file(target).bytes()) === expected) continue;
    try {
      const bytes = await obtain(name);
      if (checksum(bytes) !== expected) throw new Error("its checksum is not the pinned one");
      await Bun.write(`${target}.${process.pid}`, bytes);
      renameSync(`${target}.${process.pid}`, target);
    } catch (error) {
      throw new Error(
        `Cannot get ${name} of ${MODEL.name}: ${(error as Error).message}. Check the network, or set LOA_MODEL_FOLDER to a copy of revision ${MODEL.revision}.`,
      );
    }
  }
}
