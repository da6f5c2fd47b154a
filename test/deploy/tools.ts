/** The programs that these tests need from outside, and the small task that they all run. */
import { join } from "node:path";
import { confinementFault } from "../../src/shell/sandbox/confine.ts";
import { calls } from "../support/model-server.ts";
import { finish, patch } from "../support/replies.ts";

export const inCheckout = (path) => join(import.meta.dir, "../..", path);
export const tool = (name) => Bun.which(name, { PATH: `${process.env.PATH}:${inCheckout(".tools/deploy/bin")}` });

const noNamespaces = await confinementFault();

/** Says why tests are skipped, if there is a reason. */
export function skipped(reason) {
  if (reason) console.warn(`Skipping: ${reason}`);
  return Boolean(reason);
}

export function lacks(...names) {
  const missing = names.filter((name) => !tool(name)).join(", ");
  return skipped(
    missing ? `no ${missing}; scripts/get-test-tools.sh gets it.` : names.includes("bwrap") && noNamespaces,
  );
}

export async function exec(argv, options = {}) {
  const child = Bun.spawn(argv, { stderr: "pipe", ...options });
  const [exit, stdout, stderr] = await Promise.all([child.exited, child.stdout.text(), child.stderr.text()]);
  return { exit, stdout, stderr };
}

export function freePort() {
  using server = Bun.listen({ hostname: "127.0.0.1", port: 0, socket: { data() {} } });
  return server.port;
}

/** Reads a server's output up to the URL that it prints. */
export async function urlPrinted({ stdout }) {
  let text = "";
  for await (const chunk of stdout.values({ preventCancel: true })) {
    text += Buffer.from(chunk);
    const url = /(http:\/\/\S+token=\S+)\s/.exec(text)?.[1];
    if (url) return new URL(url);
  }
  throw new Error(`No URL was printed: ${text}`);
}

export const FILES = {
  "prices.py": "def total(price, tax):\n    return price - tax\n",
  "retry.py": "def backoff(attempt):\n    return sleep(2 ** attempt)\n",
};
export const TASK = ["Add the tax in total()", "--check", "grep -q 'price + tax' prices.py"];
export const FIX = calls(patch("prices.py", "price - tax", "price + tax"), finish());
export const COMMIT = "git init -q . && git add -A && git -c user.name=t -c user.email=t@t commit -qm x";
