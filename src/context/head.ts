/** The layers above the turns, from the most stable to the least. Within an attempt they change only at a compaction. */
import { headline, someOf } from "../task/describe.ts";
import type { Outcome, StepResult } from "../task/events.ts";
import { type Attempt, isOpen, planSteps, type StepState, type Task } from "../task/state.ts";
import { toolSpecsOf } from "../tools/tools.ts";
import { type Block, messageBlocks, type Picture, type Section } from "./blocks.ts";
import { type Budget, clip } from "./budget.ts";
import {
  folderRulesText,
  lesson,
  ONE_STEP,
  READ_ONLY,
  RULES,
  SKILLS,
  smallWindow,
  toolsAsText,
  unseenImages,
  userSays,
} from "./prompts.ts";

export interface Scene {
  task: Task;
  step: StepState;
  attempt: Attempt;
  budget: Budget;
  /** Whether the model's template lacks tools, so that calls and results travel as text. */
  textTools: boolean;
  /** The attached images by name, each with its picture if the model is shown it. */
  images?: Map<string, Picture | undefined>;
}

const OUTLINE_STEPS = 16;
const ROOMY_WINDOW = 24_000;

export function headBlocks(scene: Scene, heard: number): Block[] {
  const { task, textTools, budget } = scene;
  const tools = toolSpecsOf(task);
  const linesHeld = Math.round(shareOf(budget, 0.55) / 2000) * 50;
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
  const user = messageBlocks("user", [...taskLayer(scene, heard), ...stepLayer(scene)]);
  return [...(textTools ? [] : [{ layer: "fixed" as const, title: "Tools", tools }]), ...system, ...user];
}

/** Sizes of optional parts follow the window alone: a rate that shifts between requests would break the prefix. */
export const shareOf = ({ window, reserve }: Budget, share: number): number =>
  Math.floor((window - reserve) * 3.4 * share);

const titled = (title: string, text: string) => text && `# ${title}\n${text}`;

function taskLayer({ task, budget, images = new Map() }: Scene, heard: number): Section[] {
  const criteria = task.plan.criteria
    .filter(({ text }) => text !== task.request)
    .map(({ text, check }) => `- ${text}${check && !text.includes(check) ? ` (\`${check}\`)` : ""}`);
  const goal = task.plan.goal === task.request ? "" : `\nGoal: ${task.plan.goal}`;
  const attached = [...task.artifacts]
    .filter(([name, { step }]) => !step && !images.has(name))
    .map(([name]) => `artifact:${name}`);
  const unseen = [...images].flatMap(([name, picture]) => (picture ? [] : name));
  const earlier = clip(task.earlier.map(describeOutcome).join("\n"), shareOf(budget, 0.1));
  const sections: [string, string][] = [
    ["Session", titled("Earlier in this session (finished; do not redo)", earlier)],
    ["Task", titled("Task", task.request + goal)],
    ["Criteria", criteria.length > 0 ? titled("Done when", criteria.join("\n")) : ""],
    ["Read-only", task.readOnly ? READ_ONLY : ""],
    ["Attachments", attached.length > 0 ? `Attached, for read_file: ${attached.join(", ")}` : ""],
    ["Images", unseen.length > 0 ? unseenImages(unseen) : ""],
    ["The user's words", task.words.slice(0, heard).map(userSays).join("\n")],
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

function stepLayer(scene: Scene): Section[] {
  const { step, attempt, budget } = scene;
  const earlier = step.attempts.findLast((other) => other.seq < attempt.seq && other.failures.length > 0);
  const findings = clip(earlier?.failures.at(-1)?.findings ?? "", shareOf(budget, 0.1));
  const sections: Omit<Section, "layer">[] = [
    { title: "Plan", text: titled("Plan", outline(scene)) },
    { title: "Steps", text: step.kind === "work" ? ONE_STEP : "" },
    ...(attempt.rules ?? []).map((rules) => ({ title: rules.path, text: folderRulesText(rules) })),
    { title: "Progress", text: progress(scene) },
    ...givenResults(scene),
    { title: "This step", text: thisStep(scene) },
    { title: "Lesson", text: earlier ? lesson(findings, earlier.rolledBack) : "" },
    { title: "Briefing", text: attempt.briefing },
    { title: "Frames", reason: "project memory", text: titled("Notes on this project", attempt.frames.join("\n")) },
    { title: "Uses", text: usesShown(attempt) },
    ...attempt.code.map(({ path, start, end, of, reason, text }) => ({
      title: path,
      reason: reason.replaceAll("\n", "; "),
      text: `# ${path}${start === 1 && end >= of ? "" : ` (${of} lines in all)`}\n${text}`,
    })),
    {
      title: "Breadcrumbs",
      text: titled("So far (the details are dropped; read again what you need)", attempt.crumbs ?? ""),
    },
  ];
  return sections.map((section) => ({ layer: "step", ...section }));
}

/** Retrieval shows all uses of a name or none. Saying so spares the model a search. */
function usesShown({ code }: Attempt): string {
  const names = new Set(code.flatMap(({ reason }) => reason.match(/(?<=^holds ).*/gm) ?? []));
  return [...names].map((name) => `Every line that holds \`${name}\` is shown below.`).join("\n");
}

/** The steps near this one. It is the same text for each of them, so that it stays in the server's cache. */
function outline(scene: Scene): string {
  const { task, budget } = scene;
  const steps = stepsNear(scene);
  const rows = steps.map(({ spec }) => `- ${spec.id}: ${headline(spec.goal, 120)}`);
  const rest = task.plan.steps.length > rows.length ? `\n(${task.plan.steps.length} steps in all)` : "";
  return task.planned ? clip(rows.join("\n") + rest, shareOf(budget, 0.08)) : "";
}

function stepsNear({ task, step }: Scene): StepState[] {
  const steps = planSteps(task);
  const own = steps.findIndex(({ spec }) => spec.id === (step.parent ?? step.spec.id));
  const first = Math.max(0, own - (own % OUTLINE_STEPS));
  return steps.slice(first, first + OUTLINE_STEPS);
}

/** Which of those steps had ended when the attempt began, and how. */
function progress(scene: Scene): string {
  const ended = stepsNear(scene).filter((step) => !isOpen(step) && (step.endedSeq ?? Infinity) < scene.attempt.seq);
  return [...Map.groupBy(scene.task.planned ? ended : [], ({ status }) => status)]
    .map(([status, steps]) => `Steps ${status}: ${steps.map(({ spec }) => spec.id).join(", ")}`)
    .join("\n");
}

/** The results of the steps that this one needs, and of no others. */
function givenResults({ task, step, budget }: Scene): Omit<Section, "layer">[] {
  const given = step.spec.needs.flatMap((id) => {
    const result = task.steps.get(id)?.result;
    return result ? [{ id, result }] : [];
  });
  return given.map(({ id, result }) => ({
    title: `Result of ${id}`,
    reason: "a dependency",
    text: clip(titled(`Result of ${id}`, describeStepResult(result)), shareOf(budget, 0.15) / given.length),
  }));
}

function describeStepResult({ summary, facts, files, symbols, artifacts }: StepResult): string {
  const list = (label: string, items: string[]) => (items.length > 0 ? [`${label}: ${someOf(items, 12)}`] : []);
  return [
    summary,
    ...facts.map((fact) => `- ${fact}`),
    ...list("Changed", files),
    ...list("Symbols", symbols),
    ...list(
      "Artifacts",
      artifacts.map((name) => `artifact:${name}`),
    ),
  ].join("\n");
}

function thisStep({ task, step: { spec, kind }, budget }: Scene): string {
  if (spec.goal === task.request && kind === "whole") return "";
  return [
    kind === "work" ? `# Your step: ${spec.id}` : "# Now",
    kind === "whole" ? clip(spec.goal, shareOf(budget, 0.2)) : spec.goal,
    spec.hypothesis && `Afterwards: ${spec.hypothesis}`,
    spec.scope && `Edit only: ${spec.scope.join(", ")}`,
  ]
    .filter(Boolean)
    .join("\n");
}
