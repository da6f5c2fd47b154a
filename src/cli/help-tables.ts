/** The two-column lists of the help. */
import type { CliFlag } from "./command.ts";

export function table(rows: [string, string][]): string {
  const width = Math.max(...rows.map(([left]) => left.length));
  return rows.map(([left, right]) => `  ${left.padEnd(width)}  ${right}`).join("\n");
}

export const flagTable = (flags: Record<string, CliFlag>): string =>
  table(
    Object.entries(flags).map(([name, { short, value, description }]) => [
      `${short ? `-${short}, ` : ""}--${name}${value ? ` ${value}` : ""}`,
      description,
    ]),
  );
