export type LinkParams = Record<string, string | number | undefined>;

/**
 * Every address is one relative segment and a query, so the page works under any prefix that a proxy gives it.
 *
 *     link("report", { task: "7", file: "src/a.ts" })   // report?task=7&file=src%2Fa.ts
 */
export function link(page: string, params: LinkParams = {}): string {
  const given = Object.entries(params).flatMap(([name, value]): [string, string][] =>
    value === undefined || value === "" ? [] : [[name, String(value)]],
  );
  return given.length > 0 ? `${page}?${new URLSearchParams(given)}` : page;
}
