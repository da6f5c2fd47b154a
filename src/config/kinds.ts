/** The kinds of value that a setting can have. Each reads both a JSON value and the text of a variable or a flag. */
import { orNothing } from "../base/user-error.ts";

export type JsonSchema = Record<string, unknown>;

export interface Kind<T> {
  /** Completes the sentence "It must be …". */
  expects: string;
  /** The value as it is meant. `read` also takes looser spellings, such as "8" for 8. */
  schema: JsonSchema;
  /** Returns undefined for a value that is not of this kind. */
  read(value: unknown): T | undefined;
}

export const isRecord = (value: unknown): value is Record<string, unknown> =>
  typeof value === "object" && value !== null && !Array.isArray(value);

export const parseJson = (text: string): unknown => orNothing(() => JSON.parse(text));

/** A variable or a flag gives as text what a file gives as JSON. */
export const fromJson = (value: unknown): unknown => (typeof value === "string" ? parseJson(value) : value);

export const text: Kind<string> = {
  expects: "text",
  schema: { type: "string" },
  read: (value) => (typeof value === "string" ? value.trim() : undefined),
};

const matching = (pattern: RegExp, expects: string): Kind<string> => ({
  expects,
  schema: { ...text.schema, pattern: pattern.source },
  read: (value) => text.read(value)?.match(pattern)?.[0],
});

export const headerName = matching(/^[\w!#$%&'*+.^`|~-]+$/, 'the name of a header, such as "x-user-id"');
export const headerValue = matching(/^[\x20-\x7e]+$/, "one line of ASCII text");

const numeric = (expects: string, schema: JsonSchema, fits: (number: number) => boolean): Kind<number> => ({
  expects,
  schema: { type: "number", ...schema },
  read(value) {
    const number = typeof value === "string" ? Number(value) : value;
    return typeof number === "number" && fits(number) ? number : undefined;
  },
});

export const whole = (min: number) =>
  numeric(
    `a whole number, ${min} or more`,
    { type: "integer", minimum: min },
    (number) => Number.isSafeInteger(number) && number >= min,
  );

export const between = (min: number, max: number) =>
  numeric(`a number from ${min} to ${max}`, { minimum: min, maximum: max }, (number) => number >= min && number <= max);

/** Timers count milliseconds in 31 bits, which is a little over 24 days. */
export const duration = (unit: "seconds" | "minutes") => {
  const max = unit === "seconds" ? 2_000_000 : 30_000;
  return numeric(
    `a number of ${unit} above 0, at most ${max}`,
    { exclusiveMinimum: 0, maximum: max },
    (number) => number > 0 && number <= max,
  );
};

export const boolean: Kind<boolean> = {
  expects: "true or false",
  schema: { type: "boolean" },
  read(value) {
    if (/^(true|1|yes|on)$/i.test(String(value))) return true;
    return /^(false|0|no|off)$/i.test(String(value)) ? false : undefined;
  },
};

export const oneOf = <const T extends string>(...choices: T[]): Kind<T> => ({
  expects: `one of ${choices.join(", ")}`,
  schema: { enum: choices },
  read: (value) => choices.find((choice) => choice === value),
});

const effort = oneOf("off", "low", "medium", "high");

/** Whether a model thinks before it acts: not at all, with an effort, or for at most so many tokens. */
export type Reasoning = NonNullable<ReturnType<typeof effort.read>> | number;

export const reasoning: Kind<Reasoning> = {
  expects: "off, low, medium, high, or a number of tokens",
  schema: { anyOf: [effort.schema, whole(1).schema] },
  read: (value) => effort.read(value) ?? whole(1).read(value),
};

export const requestFields: Kind<Record<string, unknown>> = {
  expects: 'an object of request fields other than model, messages, tools and stream, such as {"top_k": 20}',
  schema: { type: "object" },
  read(value) {
    const record = fromJson(value);
    return isRecord(record) && !["model", "messages", "tools", "stream"].some((name) => name in record)
      ? record
      : undefined;
  },
};

/** A JSON list, or plain text that `split` turns into one. */
export const listOf = (item: Kind<string>, expects: string, split: (text: string) => string[]): Kind<string[]> => ({
  expects,
  schema: { type: "array", items: item.schema },
  read(value) {
    const json = fromJson(value);
    const list = typeof value === "string" && !Array.isArray(json) ? split(value) : json;
    if (!Array.isArray(list)) return undefined;
    const items = list.flatMap((entry) => item.read(entry) || []);
    return items.length === list.length ? items : undefined;
  },
});

export const headers: Kind<Record<string, string>> = {
  expects: 'an object of header names and one-line ASCII values, such as {"X-Team": "search"}',
  schema: { type: "object", additionalProperties: headerValue.schema },
  read(value) {
    const record = fromJson(value);
    if (!isRecord(record)) return undefined;
    const valid: Record<string, string> = {};
    for (const [name, raw] of Object.entries(record)) {
      const content = headerValue.read(raw);
      if (headerName.read(name) !== name || !content) return undefined;
      valid[name] = content;
    }
    return valid;
  },
};

/** Takes an address as people paste it: with no scheme, with no /v1, or with the whole chat path. */
export const url: Kind<string> = {
  expects: "an http or https URL with no password or query in it, such as http://127.0.0.1:8080/v1",
  schema: text.schema,
  read(value) {
    const given = text.read(value) ?? "";
    const parsed = URL.parse(/^\w+:\/|^https?\W/i.test(given) ? given : `http://${given}`);
    if (!parsed || !/^https?:$/.test(parsed.protocol) || parsed.username || parsed.password || parsed.search) {
      return undefined;
    }
    return parsed.origin + (parsed.pathname.replace(/(\/chat\/completions|\/models)?\/?$/, "") || "/v1");
  },
};
