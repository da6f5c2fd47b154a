/**
 * The child process that runs an ONNX embedding model, and ends with its parent. A Worker would not do: the runtime
 * keeps its memory when a Worker ends, and aborts the whole process if a second Worker loads it.
 */
import { ONNX } from "@xenova/transformers/src/backends/onnx.js";
import { PreTrainedTokenizer } from "@xenova/transformers/src/tokenizers.js";
import { memoryFile } from "../../../wasm/memory-file.ts";
import { messageOf } from "../../base/user-error.ts";
import type { EmbeddingAnswer, EmbeddingJob, ModelFiles } from "./local-embedder.ts";

const MAX_TOKENS = 128;

async function load(files: ModelFiles, isBulk: boolean) {
  using model = memoryFile(files.model);
  return {
    // More threads cost twice the CPU time on texts this short, and take it from the user's own work.
    session: await ONNX.InferenceSession.create(model.path, {
      intraOpNumThreads: 1,
      // Optimising doubles the time to load, and saves a tenth of each run.
      graphOptimizationLevel: isBulk ? "all" : "disabled",
      logSeverityLevel: 3,
    }),
    tokenizer: new PreTrainedTokenizer(await Bun.file(files.tokenizer).json(), {}),
  };
}

let loaded: ReturnType<typeof load> | undefined;

/** One text a run: batches are no faster, and their padding would make a vector depend on its neighbours. */
async function embed({ session, tokenizer }: Awaited<ReturnType<typeof load>>, text: string): Promise<Float32Array> {
  const all = tokenizer.encode(text);
  const ids = all.length > MAX_TOKENS ? [...all.slice(0, MAX_TOKENS - 1), ...all.slice(-1)] : all;
  const column = (name: string) =>
    BigInt64Array.from(ids, (id) => BigInt(name === "input_ids" ? id : name === "attention_mask"));
  const inputs = session.inputNames.map((name) => [name, new ONNX.Tensor("int64", column(name), [1, ids.length])]);
  const [output] = Object.values(await session.run(Object.fromEntries(inputs)));
  const tokens = output?.data as Float32Array;
  const width = output?.dims.at(-1) ?? 0;
  // The sum points the same way as the mean, and only the direction is used.
  const sum = new Float32Array(width);
  for (let at = 0; at < tokens.length; at += width) {
    for (let i = 0; i < width; i++) sum[i] = (sum[i] ?? 0) + (tokens[at + i] ?? 0);
  }
  return sum;
}

process.on("message", async ({ id, files, texts }: EmbeddingJob) => {
  const isBulk = texts.length > 8;
  try {
    loaded ??= load(files, isBulk);
    const vectors: Float32Array[] = [];
    for (const text of texts) vectors.push(await embed(await loaded, text));
    process.send?.({ id, vectors } satisfies EmbeddingAnswer);
  } catch (error) {
    process.send?.({ id, fault: messageOf(error) } satisfies EmbeddingAnswer);
  }
});
