import type { Step } from "./plan.ts";

/** How many files a `for_each` step would work on, and the first of them. */
export interface FileSample {
  step: string;
  total: number;
  first: string[];
}

/** The child of a `for_each` step that works on one file. */
export function childStep({ for_each, ...parent }: Step, file: string): Step {
  const named = (text: string) => text.replaceAll("{file}", () => file);
  return {
    ...parent,
    id: `${parent.id}:${file}`,
    goal: parent.goal.includes("{file}") ? named(parent.goal) : `${parent.goal}\nFile: ${file}`,
    hypothesis: parent.hypothesis && named(parent.hypothesis),
    scope: parent.scope?.map(named),
    check: parent.check && checkFor(parent.check, file),
  };
}

/**
 * Puts a file into a check. The name travels in a variable, so the shell never reads it as code, whichever quotes
 * surround `{file}`.
 *
 *     checkFor("grep -q x {file}", "a b.ts")   // LOA_FILE='a b.ts'; grep -q x "${LOA_FILE}"
 */
export function checkFor(check: string, file: string): string {
  const path = file.startsWith("-") ? `./${file}` : file;
  if (/^[\w./-]+$/.test(path) || !check.includes("{file}")) return check.replaceAll("{file}", path);
  const variable = ["$", "{LOA_FILE}"].join("");
  const quotes = [""]; // one for each open $( … )
  const command = check.replace(/\{file\}|\\["\\$`]|\\'|\$\(|["'()]/g, (token) => {
    const quote = quotes.at(-1);
    if (token === "{file}") return quote === '"' ? variable : `${quote}"${variable}"${quote}`;
    if (quote === "'") {
      if (token.endsWith("'")) quotes.splice(-1, 1, "");
    } else if (token === "$(" || (token === "(" && !quote)) quotes.push("");
    else if (token === ")" && !quote && quotes.length > 1) quotes.pop();
    else if (token === '"' || (token === "'" && !quote)) quotes.splice(-1, 1, quote ? "" : token);
    return token;
  });
  return `LOA_FILE='${path.replaceAll("'", "'\\''")}'; ${command}`;
}
