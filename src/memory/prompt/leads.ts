/** Follows the map from what a request and a failure name. What it finds comes before any guess. */
import { wordsIn } from "../../files/text.ts";
import type { Lines } from "../../syntax/folds.ts";
import { kindOf } from "../files.ts";
import type { PlacedDefinition } from "../index/tables.ts";
import type { Imports } from "../map/imports.ts";
import { definitionsUsed, ownerOf } from "../map/uses.ts";
import type { NamedFile } from "../search/mentions.ts";
import { partsOf } from "../terms.ts";
import { subjectsOf } from "./failing-tests.ts";
import { definitionsNamedIn, type Named } from "./named.ts";
import { isFunction } from "./pieces.ts";

type Place = Lines & { path: string };

export interface Clues {
  /** The request, or the goal of a step. */
  wanted: string;
  /** For a step, the parts of the request that it is about. */
  background?: string;
  /** The step's scope. Undefined if it has none. */
  scope?: Set<string>;
  /** The lines of source that the failure points at, and the tests that fail. */
  frames: NamedFile[];
  tests: (Place & { text: string })[];
}

export interface Leads {
  /** What the first failing test is named after. */
  underTest: Named[];
  asked: Named[];
  /** The functions that all of these call. */
  called: PlacedDefinition[];
}

/** A text this short is all about its subject. A longer one has examples and asides, and says its subject first. */
const SHORT_TEXT = 500;
/** In so short a request about so few source files, a plain word is seldom a definition's name by chance. */
const SHORT_REQUEST = 100;
const TINY_PROJECT = 10;
/** Calls are followed from this many places, to this many functions. */
const MOST = { callers: 3, called: 20 };

/** A scope limits what may be edited, so what the goal names is wanted from anywhere. The background is held to the scope. */
export async function leadsFrom({ wanted, background, scope, frames, tests }: Clues, imports: Imports): Promise<Leads> {
  const { index } = imports;
  const subjects = tests.slice(0, 1).flatMap(subjectsOf);
  const underTest = await definitionsNamedIn(subjects.map((name) => `${name}()`).join(" "), imports, {
    isAllSubject: true,
  });

  const isTiny = index.paths.filter((path) => kindOf(path) === "source").length <= TINY_PROJECT;
  const inGoal = await definitionsNamedIn(wanted, imports, {
    isAllSubject: background !== undefined || wanted.length <= SHORT_TEXT,
    plainWords: isTiny && wanted.length <= SHORT_REQUEST && !scope,
  });
  const inBackground = await definitionsNamedIn(background ?? "", imports, { isAllSubject: scope !== undefined });
  const isNew = ({ path, start }: Named) => !inGoal.some((each) => each.path === path && each.start === start);
  // In `logger.info`, a method of one word is more often a library's than that of some class outside the scope.
  const isMeant = (each: Named) =>
    !scope ||
    scope.has(each.path) ||
    each.kind !== "method" ||
    partsOf(each.name).length > 1 ||
    wordsIn(wanted).has(ownerOf(each));
  const asked = [
    ...inGoal.filter(isMeant),
    ...inBackground.filter((each) => isNew(each) && (scope?.has(each.path) ?? true)),
  ];

  const failing: Place[] = [];
  for (const { path, line = 1 } of frames) {
    const { definitions } = await index.read(path);
    const around = definitions.findLast((each) => isFunction(each) && each.start <= line && line <= each.end);
    if (around) failing.push({ ...around, path });
  }
  // A test that is named after its subject calls other things only to set the stage.
  const tested = underTest.length > 0 ? underTest : tests.slice(0, 1);
  const callers = [...failing, ...tested, ...asked.filter((each) => isFunction(each) && each.isSubject)];
  const used = await Array.fromAsync(callers.slice(0, MOST.callers), (caller) => definitionsUsed(imports, caller));
  return { underTest, asked, called: used.flat().filter(isFunction).slice(0, MOST.called) };
}
