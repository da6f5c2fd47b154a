import { expect, test } from "bun:test";
import * as fc from "fast-check";
import { assemble, planCompaction } from "../../src/context/assemble.ts";
import { bodyOf, bytesOf, textOf } from "../../src/context/blocks.ts";
import { budgetFor } from "../../src/context/budget.ts";
import { fold } from "../../src/task/fold.ts";
import { Task } from "../../src/task/state.ts";

function begin(window, textTools = false, code = "") {
  const task = new Task("1");
  const record = (event) => fold(task, { step: "main", ...event, seq: task.seq + 1, time: 0 });
  record({ type: "task_started", request: "THE GOAL", mode: "auto", checks: ["npm test"], earlier: [] });
  record({ type: "step_added", kind: "whole", spec: { id: "main", goal: "THE GOAL", needs: [] } });
  const snippet = { path: "a.ts", hash: "h", start: 1, end: 1, of: 9, reason: "named", text: code };
  record({ type: "attempt_started", code: code ? [snippet] : [], frames: [], briefing: "", told: [] });
  const step = task.steps.get("main");
  return {
    record,
    scene: { task, step, attempt: step.attempts[0], budget: budgetFor(window, undefined, {}), textTools },
  };
}

test("the fixed layer's words", () => {
  const fixed = assemble(begin(8192).scene).filter(({ layer }) => layer === "fixed");
  expect(fixed.map(textOf).join("\n")).toMatchSnapshot();
});

const text = fc
  .tuple(fc.constantFrom("word ", "订单", "😀\n"), fc.oneof(fc.nat(100), fc.nat(100), fc.nat(9000)))
  .map(([unit, times]) => unit.repeat(times));
const turn = fc.record({
  said: text,
  calls: fc.array(fc.tuple(text, text), { maxLength: 3 }),
  note: fc.option(text),
  steers: fc.boolean(),
});

test("any context fits its budget, holds the goal and each of the person's words once, and otherwise only grows", () => {
  fc.assert(
    fc.property(
      fc.integer({ min: 3500, max: 20_000 }),
      fc.boolean(),
      text,
      fc.array(turn, { minLength: 5, maxLength: 30 }),
      (window, textTools, code, turns) => {
        const { record, scene } = begin(window, textTools, code);
        let last = [];
        for (const [index, { said, calls, note, steers }] of turns.entries()) {
          if (bytesOf(assemble(scene)) > scene.budget.bytes) {
            record({ type: "compacted", ...planCompaction(scene) });
            last = [];
          }
          const blocks = assemble(scene);
          const { messages } = bodyOf(blocks, {});
          const whole = messages.map(({ content }) => content).join("\n");
          expect(bytesOf(blocks)).toBeLessThanOrEqual(scene.budget.bytes);
          expect([whole.includes("THE GOAL"), whole.isWellFormed(), whole.match(/WORD\d+/g) ?? []]).toEqual([
            true,
            true,
            scene.task.userMessages,
          ]);
          expect(messages.map(({ role }) => role[0]).join("")).toMatch(/^su(au|at+)*$/);
          expect(messages.slice(0, last.length)).toEqual(last);
          last = messages;

          record({ type: "request", role: "executing", params: {}, heard: scene.task.userMessages.length });
          const made = calls.map(([argument], i) => ({
            id: `${index}.${i}`,
            name: "write_file",
            arguments: JSON.stringify({ argument }),
          }));
          record({ type: "reply", role: "executing", reply: { text: said, calls: made, end: "complete", usage: {} } });
          for (const [i, [, result]] of calls.entries())
            record({
              type: "call_finished",
              call: made[i].id,
              result: { ok: true, text: result, brief: `wrote ${index}` },
            });
          if (note) record({ type: "noted", text: note });
          if (steers) record({ type: "steered", text: `WORD${index}` });
        }
      },
    ),
    { seed: 7, numRuns: 150 },
  );
});
