import { expect } from "bun:test";
import { call, calls, serveScript } from "../support/model-server.ts";
import { makeProject } from "../support/project.ts";
import { create, patch } from "../support/replies.ts";

export const whole = (content) => (path) => create(path, content);
export const swap = (old, text) => (path) => patch(path, old, text);
export const at = (place, text) => (path) => call("patch_file", { edits: `@@ ${path} ${place}\n${text}` });

/**
 * Makes one edit of each file, all in one run. A row is a path, the file or null, the edit, and either the file
 * afterwards or the words of the refusal. Unless `blind`, the model reads the files first.
 */
export async function expectOutcomes(rows, { blind = false } = {}) {
  const existing = rows.filter(([, before]) => before !== null);
  using shop = makeProject(Object.fromEntries(existing));
  const reads = blind ? [] : [calls(...existing.map(([path]) => call("read_file", { path })))];
  const edits = calls(...rows.map(([path, , edit]) => edit(path)));
  using model = serveScript([...reads, edits, { status: 401 }], { window: 131_072 });
  const { events } = await shop.run(model, "Zzz");
  const told = events.filter(({ type }) => type === "call_finished").slice(-rows.length);
  expect(rows.map(([path], row) => [path, shop.has(path) ? shop.read(path) : null, told[row].result.text])).toEqual(
    rows.map(([path, before, , after]) =>
      typeof after === "string" ? [path, after, expect.any(String)] : [path, before, expect.stringMatching(after)],
    ),
  );
}
