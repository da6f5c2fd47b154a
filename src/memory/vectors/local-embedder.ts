/** Embeds with an ONNX model in a child process, which starts on first use and ends when it has been idle for a while. */

export interface ModelFiles {
  model: string;
  tokenizer: string;
}

export interface EmbeddingJob {
  id: number;
  files: ModelFiles;
  texts: string[];
}

export interface EmbeddingAnswer {
  id: number;
  vectors?: Float32Array[];
  fault?: string;
}

const IDLE_MS = 20_000;

/** Given this argument, the executable is the embedding process. */
export const EMBEDDING_ARGUMENT = "--embedding-process";

export class LocalEmbedder {
  readonly #waiting = new Map<number, (answer: EmbeddingAnswer) => void>();
  #child: Bun.Subprocess | undefined;
  #idle: Timer | undefined;
  #jobs = 0;

  constructor(readonly files: ModelFiles) {}

  get isWarm(): boolean {
    return this.#child !== undefined;
  }

  async embed(texts: string[]): Promise<Float32Array[]> {
    clearTimeout(this.#idle);
    const id = this.#jobs++;
    this.#child ??= this.#spawn();
    this.#child.send({ id, files: this.files, texts } satisfies EmbeddingJob);
    const { vectors, fault } = await new Promise<EmbeddingAnswer>((resolve) => this.#waiting.set(id, resolve));
    this.#waiting.delete(id);
    if (this.#waiting.size === 0) this.#idle = setTimeout(() => this.close(), IDLE_MS).unref();
    if (!vectors) throw new Error(fault);
    return vectors;
  }

  #spawn(): Bun.Subprocess {
    const program = Bun.isStandaloneExecutable ? EMBEDDING_ARGUMENT : `${import.meta.dir}/embedding-process.ts`;
    const child: Bun.Subprocess<"ignore", "ignore", "pipe"> = Bun.spawn([process.execPath, program], {
      cwd: "/",
      env: { LD_LIBRARY_PATH: process.env.LD_LIBRARY_PATH },
      stdio: ["ignore", "ignore", "pipe"],
      ipc: (answer: EmbeddingAnswer) => this.#waiting.get(answer.id)?.(answer),
      onExit: async () => {
        const said = /^(?:\w*error|panic): (.*)/im.exec(await new Response(child.stderr).text())?.[1];
        const cause = said ?? child.signalCode ?? "no message";
        if (this.#child === child) this.close(`the embedding process ended (${cause}).`);
      },
    });
    child.unref();
    return child;
  }

  close(fault = "stopped"): void {
    clearTimeout(this.#idle);
    this.#child?.kill("SIGKILL");
    this.#child = undefined;
    for (const [id, answer] of this.#waiting) answer({ id, fault });
  }
}
