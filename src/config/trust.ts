/** What this user has trusted or approved. It is recorded outside the project, where a repository cannot reach. */
import * as fs from "node:fs";
import { homedir } from "node:os";
import { dirname, join } from "node:path";
import { messageOf, UserError } from "../base/user-error.ts";
import { readSmallFile, stateRecord, writePrivateFile } from "./files.ts";

export const PROJECT_FILE = ".loa.json";
/** The list of MCP servers that a project shares between agents. */
export const MCP_FILE = ".mcp.json";

const digest = (text: string) => Bun.CryptoHasher.hash("sha256", text, "hex");
const storeOf = (root: string) => join(root, ".loa");

/** Keyed by place as well as content: `allow_all`, trusted in one project, says nothing about its copy in another. */
const settingsRecord = (root: string, file: string) =>
  stateRecord(file === MCP_FILE ? "mcp" : "settings", fs.realpathSync(root));

/** A store's record is keyed by the id inside it, so it follows the folder. It holds the standing rules. */
const storeRecord = (id: string) => stateRecord("stores", id);

export const settingsAreTrusted = (root: string, content: string, file = PROJECT_FILE): boolean =>
  readSmallFile(settingsRecord(root, file)) === digest(content);

/** Trusts the exact present content of `.loa.json` and `.mcp.json`, and the present `.loa/`. */
export function trustProject(root: string): void {
  const store = safeStoreOf(root);
  for (const file of [PROJECT_FILE, MCP_FILE]) {
    const content = readSmallFile(join(root, file));
    if (content !== undefined) writePrivateFile(settingsRecord(root, file), digest(content));
  }
  if (!isVacant(store) && !recordOf(store)) markAsOurs(store);
}

/** Returns the project's `.loa/`, made if need be. Refuses one that came from elsewhere. */
export function claimStore(root: string): string {
  const store = safeStoreOf(root);
  if (isVacant(store)) createStore(store);
  if (recordOf(store)) return store;
  throw new UserError(
    `${store} was not made by your Loa, so its tasks and checkpoints could be anyone's. Run \`loa trust\` to use it, or delete it.`,
  );
}

/** Whether `claimStore` would accept the project. It creates nothing. */
export function storeIsTrusted(root: string): boolean {
  const store = storeOf(root);
  return !holdsInstallation(root) && !linkIn(store) && (isVacant(store) || recordOf(store) !== undefined);
}

export function standingRules(root: string): string[] {
  const record = recordOf(storeOf(root));
  return record ? JSON.parse(readSmallFile(record) ?? "[]") : [];
}

export const addStandingRule = (root: string, rule: string): void =>
  saveRules(root, [...new Set([...standingRules(root), rule])]);

export function removeStandingRule(root: string, rule: string): void {
  const others = standingRules(root).filter((other) => other !== rule);
  saveRules(root, others);
}

function saveRules(root: string, rules: string[]): void {
  const record = recordOf(claimStore(root));
  if (record) writePrivateFile(record, JSON.stringify(rules));
}

const isVacant = (store: string) => !fs.existsSync(store) || fs.readdirSync(store).length === 0;

function recordOf(store: string): string | undefined {
  if (!fs.lstatSync(store, { throwIfNoEntry: false })?.isDirectory()) return undefined;
  const record = storeRecord(readSmallFile(join(store, "id")) ?? "");
  return fs.existsSync(record) ? record : undefined;
}

/** The id is always new, since whoever sent the folder knows the one in it. Returns the record's path. */
function markAsOurs(folder: string): string {
  const id = crypto.randomUUID();
  fs.chmodSync(folder, 0o700);
  writePrivateFile(join(folder, ".gitignore"), "*\n");
  writePrivateFile(storeRecord(id), "[]");
  writePrivateFile(join(folder, "id"), id);
  return storeRecord(id);
}

/** Built aside and renamed into place, so that of two racing processes one wins and both see a whole store. */
function createStore(store: string): void {
  const draft = `${store}.${crypto.randomUUID()}`;
  let record: string | undefined;
  try {
    fs.mkdirSync(draft);
    record = markAsOurs(draft);
    fs.renameSync(draft, store);
  } catch (error) {
    fs.rmSync(draft, { recursive: true, force: true });
    if (record) fs.rmSync(record);
    if (!isVacant(store)) return;
    if (error instanceof UserError) throw error;
    throw new UserError(`Cannot create ${store}: ${messageOf(error)}. Run Loa in a folder that you can write to.`);
  }
  const drafts = fs.readdirSync(dirname(store)).filter((name) => /^\.loa\.[\da-f-]{36}$/.test(name));
  for (const left of drafts) fs.rmSync(join(dirname(store), left), { recursive: true, force: true }); // Killed processes left these.
}

const holdsInstallation = (root: string) =>
  [join(root, ".loa/bin/loa"), homedir()].every((path) => fs.existsSync(path)) &&
  fs.realpathSync(root) === fs.realpathSync(homedir());

/** The project's `.loa/`. It throws for what no trust can make safe: a link would lead Loa's writes out of the project. */
function safeStoreOf(root: string): string {
  if (holdsInstallation(root)) {
    throw new UserError(
      `${root} is your home folder, and its .loa/ is where Loa is installed. Run Loa in a project's folder, or add: -C FOLDER`,
    );
  }
  const link = linkIn(storeOf(root));
  if (!link) return storeOf(root);
  throw new UserError(
    `${link} is a link or a stray file, where Loa keeps only its own data. Remove it; if the rest of .loa/ is yours, run \`loa trust\`.`,
  );
}

function linkIn(store: string): string | undefined {
  const stats = fs.lstatSync(store, { throwIfNoEntry: false });
  if (!stats) return undefined;
  if (!stats.isDirectory()) return store;
  if (stats.uid !== process.getuid?.() && process.getuid?.() !== 0) {
    throw new UserError(`${store} belongs to another user. Work in a copy of your own, or change its owner.`);
  }
  const folders = [store];
  for (const folder of folders) {
    for (const entry of fs.readdirSync(folder, { withFileTypes: true })) {
      if (entry.isSymbolicLink()) return join(folder, entry.name);
      if (entry.isDirectory()) folders.push(join(folder, entry.name));
    }
  }
  return undefined;
}
