import { parseJson } from "../../config/kinds.ts";
import { redactor } from "../../secrets/mask.ts";
import type { RequestSent } from "../../task/events.ts";
import type { Project } from "../project.ts";

const JSON_STRING = /"[^"\\]*(?:\\.[^"\\]*)*"/g;

/**
 * A task's record as JSON lines: each event with its place in the chain, and each block before the first request
 * that uses it. A line in which a secret was masked says so, since its hash then no longer fits.
 */
export function* exportLines(project: Project, task: string): Generator<string> {
  const mask = redactor(project.root, project.settings);
  // Each string is masked as the text that it stands for, since escaping changes how a secret is spelt.
  const maskString = (quoted: string) => {
    const text = String(parseJson(quoted) ?? quoted);
    const masked = mask(text);
    return masked === text ? quoted : JSON.stringify(masked);
  };
  const line = (head: object, key: string, json: string) => {
    const masked = json.replace(JSON_STRING, maskString);
    const fields = JSON.stringify(masked === json ? head : { ...head, masked: true }).slice(1, -1);
    // The stored text goes in as it is, because the hash is of those bytes.
    return `{${fields},"${key}":${masked}}\n`;
  };
  const written = new Set<string>();
  for (const { seq, time, hash, body } of project.journal.rows(task)) {
    const event = project.journal.at<RequestSent>(task, seq);
    for (const block of event?.type === "request" ? event.blocks : []) {
      if (!written.has(block)) yield line({ hash: block }, "block", project.journal.block(block) ?? "null");
      written.add(block);
    }
    yield line({ task, seq, time, hash }, "event", event ? body : JSON.stringify(body));
  }
}
