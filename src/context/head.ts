/** The layers above the turns, from the most stable to the least. Within an attempt they change only at a compaction, or with the plan. */
import { headline } from "../task/describe.ts";
import { allUsesOf } from "../task/older-records.ts";
import { isAsked } from "../task/question.ts";
import { attachmentsAndReports, wordsOf } from "../task/report.ts";
import { mayBeQuestion } from "../task/session.ts";
import { type Attempt, endedInRetry, isOpen, planSteps, type StepState, type Task } from "../task/state.ts";
import { toolSpecsOf } from "../tools/tools.ts";
import { type Block, messageBlocks, type Picture, type Section, textOf, titled } from "./blocks.ts";
import { type Budget, clip, shareOf } from "./budget.ts";
import { type Notes, noteSections, rulesSection } from "./notes.ts";
import {
  allShown,
  answerOrAct,
  folderRulesText,
  GO_AHEAD,
  GO_AHEAD_ANEW,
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
import { describeCommands, describeSession, type LastChange, lastCommands, sinceThen } from "./session.ts";
import { givenResults } from "./step-results.ts";

const ROOMY_WINDOW = 24_000;
const OUTLINE_STEPS = 16;

/** All that a request is made from. */
export interface PromptInput {
  task: Task;
  step: StepState;
  attempt: Attempt;
  budget: Budget;
  /** Whether the model's template lacks tools, so that calls and results travel as text. */
  textTools: boolean;
  /** The attached images by name, each with its picture if the model is shown it. */
  images?: Map<string, Picture | undefined>;
  /** The session's last change that still stands. */
  lastChange?: LastChange;
  /** The conversation of the task before, while the attempt extends it. It takes the place of the session's summary. */
  carried?: Block[];
  notes?: Notes;
}

export function headBlocks(promptInput: PromptInput, messagesSent: number): Block[] {
  const sections = [...taskLayer(promptInput, messagesSent), ...stepLayer(promptInput)];
  const { carried } = promptInput;
  if (!carried) return [...systemBlocks(promptInput), ...messageBlocks("user", sections)];
  // The new task is added to the conversation's last message, for the same reasons as a person's words are.
  const said = carried.map(textOf).join("\n");
  const isNews = ({ title, layer, text }: Section) =>
    layer === "task" || title === "Briefing" || title === "Question" || !said.includes(text);
  const added = sections.filter((section) => section.text && isNews(section));
  return [...carried, ...added.map(({ text, ...label }) => ({ ...label, joins: text }))];
}

/** The tools and the system message, which all tasks in a project share. */
export function systemBlocks(promptInput: PromptInput): Block[] {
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
    rulesSection(promptInput),
    { layer: "project", title: "Skills", text: titled(SKILLS, task.skills ?? "") },
    { layer: "project", title: "MCP servers", text: titled("MCP servers", task.mcp ?? "") },
    { layer: "project", title: "Map", text: titled("Project", task.map) },
  ]);
  return [...(textTools ? [] : [{ layer: "fixed" as const, title: "Tools", tools }]), ...system];
}

export function taskLayer(promptInput: PromptInput, messagesSent: number): Section[] {
  const { task, attempt, budget, carried, lastChange, images = new Map() } = promptInput;
  const criteria = task.plan.criteria
    .filter(({ text }) => text !== task.request)
    .map(({ text, check }) => `- ${text}${check && !text.includes(check) ? ` (\`${check}\`)` : ""}`);
  const goal = task.plan.goal === task.request ? "" : `\nGoal: ${task.plan.goal}`;
  const attached = attachmentsAndReports(task)
    .filter((name) => !task.artifacts.get(name)?.step && !images.has(name))
    .map((name) => `artifact:${name}`);
  const unseen = [...images].flatMap(([name, picture]) => (picture ? [] : name));
  // Like the first prompt's code, the diff goes at the first compaction.
  const showsDiff = attempt.crumbs === undefined && !attempt.narrow;
  const firstTurn = attempt.turns[attempt.keepFrom]?.request ?? Infinity;
  const ran = task.ownCommands.filter(({ seq }) => seq < firstTurn);
  const sections: [string, string][] = [
    ["Session", carried ? sinceThen(task, attempt) : describeSession(task, budget, showsDiff ? lastChange : undefined)],
    ["The user's commands", describeCommands(task, budget, [...(carried ? [] : lastCommands(task)), ...ran])],
    ["Task", titled("Task", task.request + goal)],
    ["Criteria", criteria.length > 0 ? titled("Done when", criteria.join("\n")) : ""],
    ["Read-only", task.readOnly ? READ_ONLY : ""],
    ["Attachments", attached.length > 0 ? `Attached, for read_file: ${attached.join(", ")}` : ""],
    ["Images", unseen.length > 0 ? unseenImages(unseen) : ""],
    ["The user's words", wordsOf(task).slice(0, messagesSent).filter(Boolean).map(userSays).join("\n")],
  ];
  return [
    ...sections.map(([title, text]): Section => ({ layer: "task", title, text })),
    ...[...images].flatMap(([name, image]): Section[] =>
      image && !carried ? [{ layer: "task", title: name, text: `Attached image ${name}:`, image }] : [],
    ),
  ];
}

/** What one attempt is told of its step: the plan around it, the results that it needs, and its first code. */
function stepLayer(promptInput: PromptInput): Section[] {
  const { step, attempt, budget, carried } = promptInput;
  const failed = step.attempts.findLast((other) => other.seq < attempt.seq && other.failures.length > 0);
  // A fresh try has the first prompt again, which the server has cached, and is not led to the same mistake.
  const earlier = failed?.narrow || endedInRetry(failed) ? undefined : failed;
  const failure = earlier?.failures.at(-1);
  const findings = clip(failure?.brief ?? failure?.findings ?? "", shareOf(budget, "lesson"));
  const sections: Omit<Section, "layer">[] = [
    { title: "Plan", text: titled("Plan", planOutline(promptInput)) },
    { title: "Steps", text: step.kind === "work" ? ONE_STEP : "" },
    ...givenResults(promptInput),
    ...(attempt.rules ?? []).map((rules) => ({ title: rules.path, text: folderRulesText(rules) })),
    { title: "Progress", text: progress(promptInput) },
    { title: "This step", text: thisStep(promptInput) },
    { title: "Lesson", text: earlier ? lesson(findings, earlier.rolledBack) : "" },
    { title: "Briefing", text: (carried && attempt.carried?.briefing) || attempt.briefing },
    ...noteSections(promptInput),
    { title: "Uses", text: usesShown(attempt) },
    ...attempt.code.map(({ path, start, end, of, isOutline, reason, text }) => ({
      title: path,
      reason: reason.replaceAll("\n", "; "),
      text: `# ${path}${start === 1 && end >= of && !isOutline ? "" : ` (${of} lines in all)`}\n${text}`,
    })),
    {
      title: "Breadcrumbs",
      text: titled("So far (the details are dropped; read again what you need)", attempt.crumbs ?? ""),
    },
    { title: "Question", text: earlier ? GO_AHEAD_ANEW : lastLine(promptInput) },
  ];
  return sections.map((section) => ({ layer: "step", ...section }));
}

/** A longer request costs too much to repeat, and its question mark says little of the whole. */
const REPEATED_REQUEST_CHARS = 200;

function lastLine({ task, step }: PromptInput): string {
  const { request, readOnly } = task;
  const isTheRequest = step.kind === "whole" && step.spec.goal === request;
  return isTheRequest && mayBeQuestion(task) && request.length <= REPEATED_REQUEST_CHARS && isAsked(request)
    ? answerOrAct(request, readOnly)
    : GO_AHEAD;
}

/** Retrieval shows all the lines that hold or mention a name, or none. Saying so spares the model a search. */
function usesShown({ code }: Attempt): string {
  return [...new Set(code.flatMap(allUsesOf).map(({ name, butCalls }) => allShown(name, butCalls)))].join("\n");
}

/** The steps near this one. It is the same text for each of them, so that it stays in the server's cache. */
function planOutline(promptInput: PromptInput): string {
  const { task, budget } = promptInput;
  const steps = stepsNear(promptInput);
  const rows = steps.map(({ spec }) => `- ${spec.id}: ${headline(spec.goal, 300)}`);
  const rest = task.plan.steps.length > rows.length ? `\n(${task.plan.steps.length} steps in all)` : "";
  return task.planned ? clip(rows.join("\n") + rest, shareOf(budget, "planOutline")) : "";
}

function stepsNear({ task, step }: PromptInput): StepState[] {
  const steps = planSteps(task);
  const own = steps.findIndex(({ spec }) => spec.id === (step.parent ?? step.spec.id));
  const first = Math.max(0, own - (own % OUTLINE_STEPS));
  return steps.slice(first, first + OUTLINE_STEPS);
}

/** Which of those steps had ended when the attempt began, and how. */
function progress(promptInput: PromptInput): string {
  const ended = stepsNear(promptInput).filter(
    (step) => !isOpen(step) && (step.endedSeq ?? Infinity) < promptInput.attempt.seq,
  );
  return [...Map.groupBy(promptInput.task.planned ? ended : [], ({ status }) => status)]
    .map(([status, steps]) => `Steps ${status}: ${steps.map(({ spec }) => spec.id).join(", ")}`)
    .join("\n");
}

export function thisStep({ task, step: { spec, kind }, budget }: PromptInput): string {
  if (spec.goal === task.request && kind === "whole") return "";
  return [
    kind === "work" ? `# Your step: ${spec.id}` : "# Now",
    kind === "whole" ? clip(spec.goal, shareOf(budget, "fixGoal")) : spec.goal,
    spec.hypothesis && `Afterwards: ${spec.hypothesis}`,
    spec.scope && `Edit only: ${spec.scope.join(", ")}`,
  ]
    .filter(Boolean)
    .join("\n");
}
