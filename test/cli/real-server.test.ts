/** The built executable against a real server, on Loa's own source. The model may be too small to solve anything. */
import { describe, expect, test } from "bun:test";
import { cpSync } from "node:fs";
import { join } from "node:path";
import { makeProject } from "../support/project.ts";

const url = process.env.LOA_BASE_URL ?? "";
const reason = url ? "" : " (skipped: set LOA_BASE_URL, or run under scripts/real-server.sh)";
const env = Object.fromEntries(["LOA_MODEL", "LOA_API_KEY"].map((name) => [name, process.env[name] ?? ""]));
// The model is real, so it gets no --yes: a command of its own ends the run as waiting.
const ARGS = ["run", "--json", "--mode", "fast", "--check", "false", "--output-reserve", "40", "--temperature", "0"];

function sourceTree() {
  const shop = makeProject();
  cpSync(join(import.meta.dir, "../../src/journal"), join(shop.root, "journal"), { recursive: true });
  return shop;
}

describe.skipIf(!url)(`a real server${reason}`, () => {
  test("its window is found, its stream read and its cache reused, and a failing check is never done", async () => {
    using shop = sourceTree();
    const { exit, events, result } = await shop.loa([...ARGS, "--max-calls", "2", "Say hello."], {
      model: { url },
      env,
    });
    const replies = events.filter(({ type }) => type === "reply").map(({ reply }) => reply);
    const { window } = events.find(({ type }) => type === "request");
    const props = await fetch(new URL("/props", url));
    if (props.ok) expect(window).toBe((await props.json()).default_generation_settings.n_ctx);

    expect([exit === 1 || exit === 3, result.criteria[0].status]).toEqual([true, "unmet"]);
    expect(replies[0].usage.completion).toBeGreaterThan(0);
    expect(replies[0].text + JSON.stringify(replies[0].calls)).not.toBe("[]");
    if (props.ok && exit === 1) expect(replies[1].usage.cached).toBeGreaterThan(0.9 * replies[0].usage.prompt);
    expect((await shop.loa(["replay"])).exit).toBe(0);
  }, 240_000);

  test("a prompt that the server refuses as too long is not sent again", async () => {
    using shop = sourceTree();
    const props = await fetch(new URL("/props", url));
    const window = props.ok ? (await props.json()).default_generation_settings.n_ctx : 32_768;
    // Few bytes and many tokens, so that Loa's estimate lets it through.
    const stdin = "7,".repeat(Math.round(window * 0.6));
    const { exit, events, stderr } = await shop.loa([...ARGS, "--max-calls", "1", "-"], { model: { url }, env, stdin });
    const bodies = events.filter(({ type }) => type === "request").map(({ body }) => body);
    expect([exit === 0, new Set(bodies).size]).toEqual([false, bodies.length]);
    if (!props.ok) return;
    expect([exit, events.some(({ type }) => type === "model_learned"), stderr]).toEqual([
      2,
      true,
      expect.stringContaining("too small"),
    ]);
  }, 240_000);
});
