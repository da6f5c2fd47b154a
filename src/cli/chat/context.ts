import { figure, percent } from "../../../views/words/figures.ts";
import { UserError } from "../../base/user-error.ts";
import { bytesOf } from "../../context/blocks.ts";
import { blocksOf } from "../../engine/record/replay.ts";
import { count } from "../../task/describe.ts";
import { cutTo } from "../terminal/layout.ts";
import { modelWork } from "../terminal/report.ts";
import { lastPromptOf } from "../terminal/status.ts";
import type { Chat } from "./chat.ts";

const LAYERS = {
  fixed: "Loa's own rules and tools",
  project: "The project",
  task: "Your request and its session",
  step: "The code, notes and checks that it began with",
  turns: "The model's replies, and their results",
};

/** The latest request, layer by layer, with the tokens that each part takes. */
export function showContext(chat: Chat): void {
  const { screen, paint } = chat.terminal;
  const { task } = chat.needLast();
  const request = lastPromptOf(task);
  if (!request) throw new UserError("No request has reached the model yet.");
  const { seq, tokens, window, bytes } = request;
  screen.line(`The last request took ${count(tokens, "token")}, ${percent(tokens, window)} of the window.`);
  for (const [layer, blocks] of Map.groupBy(blocksOf(chat.project.journal, task.id, seq), ({ layer }) => layer)) {
    const row = (text: string, part: typeof blocks) =>
      `${figure((tokens * bytesOf(part)) / bytes).padStart(8)}  ${text}`;
    const parts = layer === "turns" ? [] : [...Map.groupBy(blocks, ({ title }) => title)];
    const rows = [
      paint("bold", row(LAYERS[layer], blocks)),
      ...parts.map(([title, part]) => paint("dim", `  ${row(title.replace(/\s+/g, " "), part)}`)),
    ];
    screen.lines(rows.map((text) => cutTo(text, screen.width)));
  }
  chat.note(`Task ${task.id}: ${modelWork(task)}.`);
}
