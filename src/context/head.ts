/** The layers above the turns, from the most stable to the least. Within an attempt they change only at a compaction, or with the plan. */
import { someOf } from "../task/describe.ts";
import type { Outcome } from "../task/events.ts";
import { toolSpecsOf } from "../tools/tools.ts";
import { type Block, messageBlocks, type Section, titled } from "./blocks.ts";
import { clip, shareOf } from "./budget.ts";
import type { PromptInput } from "./prompt-input.ts";
import { READ_ONLY, RULES, SKILLS, smallWindow, toolsAsText, unseenImages, userSays } from "./prompts.ts";
import { stepLayer } from "./step-layer.ts";

const ROOMY_WINDOW = 24_000;

export function headBlocks(promptInput: PromptInput, messagesSent: number): Block[] {
  const { task, textTools, budget } = promptInput;
  const tools = toolSpecsOf(task);
  const linesHeld = Math.round(shareOf(budget, "allResults") / 2000) * 50;
  const system = messageBlocks("system", [
    { layer: "fixed", title: "Rules", text: RULES },
    { layer: "fixed", title: "Tools", text: textTools ? toolsAsText(tools) : "" },
    {
      layer: "project",
      title: "Window",
      text: budget.window < ROOMY_WINDOW ? smallWindow(linesHeld, budget.reserve) : "",
    },
    { layer: "project", title: "Instructions", text: titled("Project instructions", task.instructions) },
    { layer: "project", title: "Skills", text: titled(SKILLS, task.skills ?? "") },
    { layer: "project", title: "MCP servers", text: titled("MCP servers", task.mcp ?? "") },
    { layer: "project", title: "Map", text: titled("Project", task.map) },
  ]);
  const user = messageBlocks("user", [...taskLayer(promptInput, messagesSent), ...stepLayer(promptInput)]);
  return [...(textTools ? [] : [{ layer: "fixed" as const, title: "Tools", tools }]), ...system, ...user];
}

export function taskLayer({ task, budget, images = new Map() }: PromptInput, messagesSent: number): Section[] {
  const criteria = task.plan.criteria
    .filter(({ text }) => text !== task.request)
    .map(({ text, check }) => `- ${text}${check && !text.includes(check) ? ` (\`${check}\`)` : ""}`);
  const goal = task.plan.goal === task.request ? "" : `\nGoal: ${task.plan.goal}`;
  const attached = [...task.artifacts]
    .filter(([name, { step }]) => !step && !images.has(name))
    .map(([name]) => `artifact:${name}`);
  const unseen = [...images].flatMap(([name, picture]) => (picture ? [] : name));
  const earlier = clip(task.earlier.map(describeOutcome).join("\n"), shareOf(budget, "earlierTasks"));
  const sections: [string, string][] = [
    ["Session", titled("Earlier in this session (finished; do not redo)", earlier)],
    ["Task", titled("Task", task.request + goal)],
    ["Criteria", criteria.length > 0 ? titled("Done when", criteria.join("\n")) : ""],
    ["Read-only", task.readOnly ? READ_ONLY : ""],
    ["Attachments", attached.length > 0 ? `Attached, for read_file: ${attached.join(", ")}` : ""],
    ["Images", unseen.length > 0 ? unseenImages(unseen) : ""],
    ["The user's words", task.userMessages.slice(0, messagesSent).map(userSays).join("\n")],
  ];
  return [
    ...sections.map(([title, text]): Section => ({ layer: "task", title, text })),
    ...[...images].flatMap(([name, image]): Section[] =>
      image ? [{ layer: "task", title: name, text: `Attached image ${name}:`, image }] : [],
    ),
  ];
}

function describeOutcome({ request, status, summary, changed, words }: Outcome): string {
  const files = changed.length > 0 ? ` Changed: ${someOf(changed, 10)}.` : "";
  const said = words.map((text) => `\n  ${userSays(text)}`).join("");
  return `- Asked: ${clip(request, 600)}${said}\n  Outcome (${status}): ${clip(summary, 900)}${files}`;
}
