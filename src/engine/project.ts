import { existsSync, mkdirSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { UserError } from "../base/user-error.ts";
import type { Settings } from "../config/keys.ts";
import { claimStore, storeIsTrusted } from "../config/trust.ts";
import { Checkpoints } from "../files/checkpoints.ts";
import { Journal } from "../journal/journal.ts";
import { Memory } from "../memory/memory.ts";

/** A folder that Loa works on, with what it keeps in `.loa/`. Each part opens when it is first used. */
export class Project {
  readonly store: string;
  readonly journal: Journal;
  #checkpoints?: Checkpoints;
  #memory?: Memory;
  #queue: Promise<unknown> = Promise.resolve();

  /** Opens a project for work, and makes its `.loa/` if need be. `root` is a real path. */
  static open(root: string, settings: Settings): Project {
    claimStore(root);
    return new Project(root, settings, false);
  }

  /** Opens a project to show what it holds, even if its `.loa/` is not trusted. Undefined if it has none. */
  static view(root: string, settings: Settings): Project | undefined {
    return existsSync(join(root, ".loa", "journal.db"))
      ? new Project(root, settings, !storeIsTrusted(root))
      : undefined;
  }

  private constructor(
    readonly root: string,
    public settings: Settings,
    readonly readonly: boolean,
  ) {
    this.store = join(root, ".loa");
    this.journal = new Journal(join(this.store, "journal.db"), { readonly });
  }

  get checkpoints(): Checkpoints {
    this.#checkpoints ??= new Checkpoints(this.root, this.store, { readonly: this.readonly });
    return this.#checkpoints;
  }

  get memory(): Memory {
    const { root, store, settings, journal } = this;
    this.#memory ??= new Memory({ root, store, settings, journal });
    return this.#memory;
  }

  /** Runs whatever may change files one at a time, in the order asked, so that each change has one owner. */
  exclusively<T>(effect: () => Promise<T> | T): Promise<T> {
    const result = this.#queue.then(effect);
    this.#queue = result.catch(() => {});
    return result;
  }

  outputFile(task: string, output: number): string {
    return join(this.store, "output", task, `${output}.log`);
  }

  artifactFile(task: string, name: string): string {
    if (/^\.{0,2}$|[/\0]/.test(name) || Buffer.byteLength(name) > 200) {
      throw new UserError(`"${name}" cannot name an artifact. Use a short file name with no folder, such as notes.md.`);
    }
    return join(this.store, "artifacts", task, name);
  }

  writeArtifact(task: string, name: string, content: string | Uint8Array): void {
    const file = this.artifactFile(task, name);
    mkdirSync(dirname(file), { recursive: true });
    writeFileSync(file, content);
  }

  [Symbol.dispose](): void {
    this.#memory?.[Symbol.dispose]();
    this.#checkpoints?.[Symbol.dispose]();
    this.journal[Symbol.dispose]();
  }
}
