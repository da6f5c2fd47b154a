import { cpSync } from "node:fs";
import { dirname } from "node:path";
import { loadSettings } from "../../../src/config/settings.ts";
import { Project } from "../../../src/engine/project.ts";
import { openTask } from "../../../src/engine/tasks.ts";
import { type ScriptedReply, say, serveScript } from "../../../test/support/model-server.ts";
import { makeProject, type Options } from "../../../test/support/project.ts";

/** A reply of the model, and a name for the time from it to Loa's next request or its exit. */
export type Turn = [name: string, reply: ScriptedReply | (() => ScriptedReply | Promise<ScriptedReply>)];

/** A project in git, a scripted model, and the figures so far. */
export class Bench {
  readonly figures = new Map<string, number[]>();
  readonly shop = makeProject();
  readonly model = serveScript(() => this.#reply(), { keepRequests: false, window: 131_072 });
  #turns: Turn[] = [];
  #lap: (() => void) | undefined;

  constructor(source: string) {
    const { shop } = this;
    const filter = (path: string) => !/\/\.(loa|git)$/.test(path);
    if (!/^\d+$/.test(source)) cpSync(source, shop.root, { recursive: true, filter });
    for (let i = 0; i < Number(source); i++) {
      shop.write(
        `app/p${Math.floor(i / 4000)}/m${Math.floor(i / 100) % 40}/part_${i}.py`,
        `def handle_${i}(order):\n    """Price order kind ${i}."""\n    return order.total * ${i}\n`,
      );
    }
    const probe = (_: unknown, i: number) => `def probe_${i}(value):\n    return probe_scale(value, ${i})\n`;
    shop.write("probe.py", Array.from({ length: 300 }, probe).join("\n\n"));
    shop.sh("git init -q . && git config user.name bench && git config user.email bench@localhost");
    shop.sh("git config gc.auto 0 && git add -A && git commit -qm start");
  }

  /** Starts a clock, and returns the way to stop it. */
  start(name: string): () => void {
    const started = performance.now();
    return () => void this.figures.getOrInsert(name, []).push(performance.now() - started);
  }

  async time<T>(name: string, work: () => T): Promise<Awaited<T>> {
    const stop = this.start(name);
    const result = await work();
    stop();
    return result;
  }

  /** Runs a command, which must end with the status `exit`. Words in double quotes are one argument. */
  async loa(line: string, { exit = 0, ...options }: Options & { exit?: number } = {}) {
    const args = Array.from(line.matchAll(/"(.*?)"|\S+/g), ([word, quoted]) => quoted ?? word);
    const ended = await this.shop.loa(args, { model: this.model, ...options });
    if (ended.exit === exit) return ended;
    throw new Error(`loa ${line} exited with ${ended.exit}: ${(ended.stdout + ended.stderr).slice(-1000)}`);
  }

  timeLoa(line: string, options?: Parameters<Bench["loa"]>[1]) {
    return this.time(`loa ${line}`, () => this.loa(line, options));
  }

  /** Runs a command that asks the model, and times it up to its first request as `name`. */
  async play(name: string, line: string, turns: Turn[], options?: Parameters<Bench["loa"]>[1]) {
    this.#turns = turns.toReversed();
    this.#lap = this.start(name);
    const ended = await this.loa(line, options);
    this.#lap?.();
    this.#lap = undefined;
    const failed = ended.events.find((event) => event.result?.ok === false);
    if (failed) throw new Error(`A tool failed: ${JSON.stringify(failed)}`);
    return ended;
  }

  async #reply(): Promise<ScriptedReply> {
    this.#lap?.();
    const [name, turn] = this.#turns.pop() ?? ["", say("Ready.")];
    const reply = typeof turn === "function" ? await turn() : turn;
    this.#lap = name ? this.start(name) : undefined;
    return reply;
  }

  /** Copies the first task, as it was before its undo, until there are `count`. */
  copyTask(count: number): void {
    const { root, home } = this.shop;
    Object.assign(process.env, { HOME: home, XDG_STATE_HOME: `${home}/.local/state` });
    using project = Project.open(root, loadSettings(root).settings);
    const events = [...project.journal.read<{ type: string }>(openTask(project).task.id)].slice(0, -2);
    const outputs = (id: number) => dirname(project.outputFile(`${id}`, 1));
    for (let id = 2; id <= count; id++) cpSync(outputs(1), outputs(id), { recursive: true });
    project.journal.transaction(() => {
      for (let id = 2; id <= count; id++)
        for (const { seq, time, ...event } of events) project.journal.append(`${id}`, event);
    });
  }

  [Symbol.dispose](): void {
    this.model[Symbol.dispose]();
    this.shop[Symbol.dispose]();
  }
}
