/** The kinds of value that a setting can have. Each reads both a JSON value and the text of a variable or a flag. */
import * as z from "zod/mini";
import { orNothing } from "../base/user-error.ts";

export type JsonSchema = Record<string, unknown>;

export interface ValueKind<T> {
  /** Completes the sentence "It must be …". */
  expects: string;
  /** The value as it is meant. `read` also takes looser spellings, such as "8" for 8. */
  schema: JsonSchema;
  /** Returns undefined for a value that is not of this kind. */
  read(value: unknown): T | undefined;
}

/** `convert` turns a looser spelling into a value for `type` to check. */
export const defineKind = <T>(
  expects: string,
  type: z.ZodMiniType<T>,
  convert = (value: unknown) => value,
): ValueKind<T> => ({
  expects,
  get schema() {
    const { $schema, ...schema } = z.toJSONSchema(type, { target: "draft-7", io: "input" });
    return schema;
  },
  read: (value) => type.safeParse(convert(value)).data,
});

export const isRecord = (value: unknown): value is Record<string, unknown> =>
  typeof value === "object" && value !== null && !Array.isArray(value);

export const parseJson = (text: string): unknown => orNothing(() => JSON.parse(text));

/** A variable or a flag gives as text what a file gives as JSON. */
export const fromJson = (value: unknown): unknown => (typeof value === "string" ? parseJson(value) : value);

const toNumber = (value: unknown) => (typeof value === "string" ? Number(value) : value);

const TEXT = z.string().check(z.trim());
const HEADER_NAME = z.regex(/^[\w!#$%&'*+.^`|~-]+$/);
const HEADER_VALUE = TEXT.check(z.regex(/^[\x20-\x7e]+$/));

export const text = defineKind("text", TEXT);
export const headerName = defineKind('the name of a header, such as "x-user-id"', TEXT.check(HEADER_NAME));
export const headerValue = defineKind("one line of ASCII text", HEADER_VALUE);

export const headers = defineKind(
  'an object of header names and one-line ASCII values, such as {"X-Team": "search"}',
  z.record(z.string().check(HEADER_NAME), HEADER_VALUE),
  fromJson,
);

export const whole = (min: number) => defineKind(`a whole number, ${min} or more`, z.int().check(z.gte(min)), toNumber);

export const between = (min: number, max: number) =>
  defineKind(`a number from ${min} to ${max}`, z.number().check(z.gte(min), z.lte(max)), toNumber);

/** Timers count milliseconds in 31 bits, which is a little over 24 days. */
export function timeLimit(unit: "seconds" | "minutes") {
  const max = unit === "seconds" ? 2_000_000 : 30_000;
  return defineKind(`a number of ${unit} above 0, at most ${max}`, z.number().check(z.gt(0), z.lte(max)), toNumber);
}

export const boolean = defineKind("true or false", z.boolean(), (value) => {
  if (/^(true|1|yes|on)$/i.test(String(value))) return true;
  return /^(false|0|no|off)$/i.test(String(value)) ? false : value;
});

export const choice = <const T extends string>(...choices: T[]) =>
  defineKind(`one of ${choices.join(", ")}`, z.enum(choices));

const REASONING = z.union([z.enum(["off", "low", "medium", "high"]), z.int().check(z.gte(1))]);

/** Whether a model thinks before it acts: not at all, with an effort, or for at most so many tokens. */
export type Reasoning = z.infer<typeof REASONING>;

export const reasoning = defineKind(
  "off, low, medium, high, or a number of tokens",
  REASONING,
  (value) => toNumber(value) || value,
);

export const requestFields = defineKind(
  'an object of request fields other than model, messages, tools and stream, such as {"top_k": 20}',
  z.record(z.string().check(z.refine((name) => !/^(model|messages|tools|stream)$/.test(name))), z.unknown()),
  fromJson,
);

/** A JSON list of texts, or plain text that `split` turns into one. */
export const textList = (expects: string, split: (text: string) => string[]) =>
  defineKind(expects, z.array(TEXT.check(z.minLength(1))), (value) =>
    typeof value === "string" && !Array.isArray(parseJson(value)) ? split(value) : fromJson(value),
  );

/** Takes an address as people paste it: with no scheme, with no /v1, or with the whole chat path. */
export const url = defineKind(
  "an http or https URL with no password or query in it, such as http://127.0.0.1:8080/v1",
  z.string(),
  (value) => {
    const given = text.read(value) ?? "";
    const parsed = URL.parse(/^\w+:\/|^https?\W/i.test(given) ? given : `http://${given}`);
    if (!parsed || !/^https?:$/.test(parsed.protocol) || parsed.username || parsed.password || parsed.search) {
      return undefined;
    }
    return parsed.origin + (parsed.pathname.replace(/(\/chat\/completions|\/models)?\/?$/, "") || "/v1");
  },
);
