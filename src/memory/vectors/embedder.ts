/** Turns the `embedding_model` setting into something that embeds. */
import { existsSync } from "node:fs";
import { homedir } from "node:os";
import { join, resolve } from "node:path";
import { nativeFiles } from "../../../wasm/native-files.ts";
import { messageOf, UserError } from "../../base/user-error.ts";
import type { Settings } from "../../config/settings.ts";
import { send } from "../../model/http.ts";
import { redactor } from "../../secrets/mask.ts";
import { LocalEmbedder } from "./local-embedder.ts";

export interface Embedder {
  /** One vector for each text, in order. */
  embed(texts: string[]): Promise<Float32Array[]>;
  /** Set for a server. A text must pass through it before it is split into words. */
  readonly mask?: (text: string) => string;
  /** Whether it can answer without first loading a model. */
  readonly isWarm: boolean;
  close(): void;
}

const ONNX_FILES = ["onnx/model_quantized.onnx", "onnx/model.onnx", "model_quantized.onnx", "model.onnx"];
const REQUEST_TIMEOUT_MS = 120_000;

export function embedderFor(settings: Settings, root: string): Embedder {
  const name = settings.embedding_model;
  if (name === "builtin") return new LocalEmbedder(nativeFiles());
  if (settings.embedding_base_url) return endpointEmbedder(settings.embedding_base_url, settings, root);
  const folder = resolve(root, name.replace(/^~(?=\/)/, homedir()));
  const model = ONNX_FILES.map((file) => join(folder, file)).find(existsSync);
  const tokenizer = join(folder, "tokenizer.json");
  if (model && existsSync(tokenizer)) return new LocalEmbedder({ model, tokenizer });
  throw new UserError(
    `${name} is not a folder with model.onnx and tokenizer.json. For a GGUF or a hosted model, set embedding_base_url to its server.`,
  );
}

function endpointEmbedder(baseUrl: string, settings: Settings, root: string): Embedder {
  const url = `${baseUrl}/embeddings`;
  // The chat server's key and headers go to no other server.
  const isChatServer = URL.parse(settings.base_url ?? "")?.origin === new URL(url).origin;
  const access = isChatServer ? settings : { ca_file: settings.ca_file };
  const mask = redactor(root, settings);
  const stop = new AbortController();
  return {
    mask,
    isWarm: true,
    close: () => stop.abort(),
    async embed(input) {
      const body = JSON.stringify({ model: settings.embedding_model, input: input.map(mask) });
      const signal = AbortSignal.any([stop.signal, AbortSignal.timeout(REQUEST_TIMEOUT_MS)]);
      const answer = await send(url, access, { body, signal })
        .then((response) => response.json())
        .catch((error) => {
          if (error instanceof UserError) throw error;
          throw new UserError(`${url} failed (${messageOf(error)}). Check that server, and embedding_base_url.`);
        });
      const { data } = (answer ?? {}) as { data?: { index: number; embedding: number[] }[] };
      const vectors = (Array.isArray(data) ? data : [])
        .sort((a, b) => a.index - b.index)
        .map(({ embedding }) => Float32Array.from(embedding ?? []));
      const isSound = (vector: Float32Array) =>
        vector.length === vectors[0]?.length && vector.some(Boolean) && vector.every(Number.isFinite);
      if (vectors.length === input.length && vectors.every(isSound)) return vectors;
      throw new UserError(
        `${url} did not answer with one vector for each text. Check that it serves an embedding model.`,
      );
    },
  };
}
