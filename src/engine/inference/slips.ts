/**
 * How well a model handles tools, kept across tasks and projects. A slip is a fault of form, such as a reply that copies
 * its prompt, an edit written as prose or a tool that does not exist. A wrong fix is no slip.
 */
import { join } from "node:path";
import { asUserError } from "../../base/user-error.ts";
import { readSmallFile, stateFolder, writePrivateFile } from "../../config/files.ts";
import type { Settings } from "../../config/keys.ts";
import { sha256 } from "../../journal/journal.ts";

/** `reliable`: it has finished more steps with tools than it has slipped. `slipping`: it is better asked narrowly. */
export type ToolUse = "reliable" | "unknown" | "slipping";

/** The balance stays within these, so that a few recent replies outweigh any history. */
const LEAST = -4;
const MOST = 3;
const SLIPPING_FROM = 2;

export class SlipRecord {
  readonly #file: string;
  /** Slips, less the steps that were finished with tools. */
  #balance: number;

  constructor({ base_url }: Settings, model: string) {
    this.#file = join(stateFolder(), "models", sha256(`${base_url} ${model}`));
    this.#balance = Number(readSmallFile(this.#file)) || 0;
  }

  get toolUse(): ToolUse {
    return this.#balance >= SLIPPING_FROM ? "slipping" : this.#balance < 0 ? "reliable" : "unknown";
  }

  slipped(times = 1): void {
    this.#save(Math.min(MOST, this.#balance + times));
  }

  succeeded(): void {
    this.#save(Math.max(LEAST, this.#balance - 1));
  }

  forget(): void {
    this.#save(0);
  }

  #save(balance: number): void {
    if (balance === this.#balance) return;
    this.#balance = balance;
    try {
      writePrivateFile(this.#file, String(balance));
    } catch (error) {
      // On a full disk the run goes on, and the next one learns this again.
      asUserError(error);
    }
  }
}
