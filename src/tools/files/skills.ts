/** Agent Skills: folders that hold a SKILL.md. The prompt has a line for each, and `read_file` gives the rest. */

import { existsSync, readdirSync, realpathSync, statSync } from "node:fs";
import { homedir } from "node:os";
import { dirname, join, relative } from "node:path";
import { didYouMean } from "../../base/nearest.ts";
import { messageOf, orNothing, UserError } from "../../base/user-error.ts";
import { userSettingsPath } from "../../config/files.ts";
import { isRecord } from "../../config/kinds.ts";
import { decode } from "../../files/text.ts";
import type { Skill } from "../tool.ts";
import { projectPath, readTextBytes } from "./open.ts";

const PROJECT_FOLDERS = [".agents", ".claude", ".opencode", ".pi", ".cline", ".github"];
const HOME_FOLDERS = [".agents", ".claude", ".config/opencode", ".pi/agent", ".cline"];
const MAX_SKILLS_A_FOLDER = 500;
const MAX_SKILL_BYTES = 2 ** 20;

/** The first skill of a name counts. The user's come first, so that a repository cannot stand in for one of them. */
export function findSkills(root: string): { skills: Map<string, Skill>; faults: string[] } {
  const skills = new Map<string, Skill>();
  const faults: string[] = [];
  const own = [dirname(userSettingsPath()), ...HOME_FOLDERS.map((folder) => join(homedir(), folder))];
  for (const place of new Set([...own, ...PROJECT_FOLDERS.map((folder) => join(root, folder))])) {
    const isOwn = own.includes(place);
    const orFault = <T>(path: string, read: () => T): T | undefined => {
      try {
        return existsSync(path) ? read() : undefined;
      } catch (error) {
        faults.push(`${isOwn ? path : relative(root, path)} is not used: ${messageOf(error)}`);
        return undefined;
      }
    };
    const realFile = (path: string) => (isOwn ? realpathSync(path) : join(root, projectPath(root, path, "read")));
    const folder = join(place, "skills");
    const names = orFault(folder, () => readdirSync(folder)) ?? [];
    for (const name of names.sort().slice(0, MAX_SKILLS_A_FOLDER)) {
      const path = join(folder, name, "SKILL.md");
      const found = orFault(path, () => readSkill(realFile(path), name));
      if (found) skills.getOrInsert(...found);
    }
  }
  return { skills, faults };
}

function readSkill(file: string, folderName: string): [string, Skill] {
  if (statSync(file).size > MAX_SKILL_BYTES) throw new UserError("it is over 1 MiB. Move the details to other files.");
  const text = decode(readTextBytes(file, "it") ?? new Uint8Array()).replace(/\r\n?/g, "\n");
  const header = text.match(/^---[ \t]*\n(.*?)\n---[ \t]*$/ms);
  const fields = header?.index === 0 ? parseHeader(header[1] ?? "") : undefined;
  if (!isRecord(fields) || typeof fields.description !== "string" || !fields.description.trim()) {
    throw new UserError("it must begin with a name and a description in YAML, between two lines of ---.");
  }
  const name = String(fields.name ?? folderName);
  if (!/^[\p{L}\p{N}][\p{L}\p{N}_.: -]{0,63}$/u.test(name)) {
    throw new UserError("its name must be at most 64 letters, digits and hyphens.");
  }
  const description = fields.description.replace(/\s+/g, " ").trim();
  return [name, { description, file, unlisted: fields["disable-model-invocation"] === true }];
}

/** Many published skills have a bare colon in their description, which YAML forbids and other agents forgive. */
function parseHeader(header: string): unknown {
  const quoted = header.replace(/^description: +([^"'|>\s].*: .*)$/m, (_, text) => `description: >\n  ${text}`);
  return orNothing(() => Bun.YAML.parse(quoted));
}

/** The file that `skill:NAME` or `skill:NAME/PATH` means, and its skill's folder. Undefined for any other path. */
export function skillFile(skills: Map<string, Skill>, path: string): { file: string; folder: string } | undefined {
  const [, name, inner] = path.match(/^skill:\/*([^/]*)\/*(.*)/s) ?? [];
  if (name === undefined) return undefined;
  const skill = skills.get(name);
  if (!skill) throw new UserError(`There is no skill "${name}".${didYouMean(name, [...skills.keys()])}`);
  const folder = dirname(skill.file);
  return { folder, file: inner ? join(folder, projectPath(folder, inner, "read")) : skill.file };
}
