/** Embeds with an ONNX model in a Worker, which starts on first use and ends when it has been idle for a while. */
import type { Embedder } from "./embedder.ts";

export interface ModelFiles {
  model: string;
  tokenizer: string;
}

export interface Job {
  id: number;
  files: ModelFiles;
  texts: string[];
}

export interface Answer {
  id: number;
  vectors?: Float32Array[];
  fault?: string;
}

const IDLE_MS = 20_000;

/** In the executable all modules are one, so the path starts from the checkout, as the build's entry points do. */
const WORKER = Bun.isStandaloneExecutable
  ? "./src/memory/vectors/embed-worker.ts"
  : `${import.meta.dir}/embed-worker.ts`;

export class LocalEmbedder implements Embedder {
  readonly #waiting = new Map<number, (answer: Omit<Answer, "id">) => void>();
  #worker: Worker | undefined;
  #idle: Timer | undefined;
  #jobs = 0;

  constructor(readonly files: ModelFiles) {}

  get isWarm(): boolean {
    return this.#worker !== undefined;
  }

  async embed(texts: string[]): Promise<Float32Array[]> {
    clearTimeout(this.#idle);
    const id = this.#jobs++;
    this.#worker ??= this.#spawn();
    this.#worker.postMessage({ id, files: this.files, texts } satisfies Job);
    const { vectors, fault } = await new Promise<Omit<Answer, "id">>((resolve) => this.#waiting.set(id, resolve));
    this.#waiting.delete(id);
    if (this.#waiting.size === 0) this.#idle = setTimeout(() => this.close(), IDLE_MS).unref();
    if (!vectors) throw new Error(fault);
    return vectors;
  }

  #spawn(): Worker {
    const worker = new Worker(WORKER);
    worker.onmessage = ({ data }: MessageEvent<Answer>) => this.#waiting.get(data.id)?.(data);
    worker.onerror = ({ message }) => this.close(message);
    worker.unref();
    return worker;
  }

  close(fault = "stopped"): void {
    clearTimeout(this.#idle);
    this.#worker?.terminate();
    this.#worker = undefined;
    for (const answer of this.#waiting.values()) answer({ fault });
  }
}
