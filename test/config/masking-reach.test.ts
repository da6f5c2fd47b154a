/** Secrets that are cut short, committed, in another checkout or oddly named, and values that only sound secret. */

import { expect, test } from "bun:test";
import { redactor } from "../../src/secrets/mask.ts";
import { makeRepository, worker } from "../git/repository.ts";
import { serveEmbeddings } from "../support/embedding-server.ts";
import { call, calls } from "../support/model-server.ts";
import { makeProject } from "../support/project.ts";
import { create, finish, lastOf, shell } from "../support/replies.ts";

const KEY = "q7Hd2Lx9Vb4Nm8Kp3Rt1zW5yU6iO0aS";

test.each([
  [".env", `A=${KEY}`, `'${KEY.slice(0, 12)}...${KEY.slice(-13)}'`, "'[redacted]...[redacted]'"],
  [".env", "SMTP_PW=Tr0ub4dor&3", "Tr0ub4dor&3", "[redacted]"],
  [".env", "PAY_KEY_LIVE=abc-123-def", "abc-123-def", "[redacted]"],
  [".env", "DB=Server=db;User Id=sa;Password=Wint3r!Sun;", "sa, Wint3r!Sun", "sa, [redacted]"],
  ["secrets.yaml", "token: >-\n  fold-ed!9\n", "fold-ed!9", "[redacted]"],
  [".env", "", `Index: .env\n====\n@@ -1 +0,0 @@\n-A=${KEY}`, "Index: .env\n====\n@@ -1 +0,0 @@\n-A=[redacted]"],
])("with %s of %j, %j is masked", (path, content, text, masked) => {
  using shop = makeProject({ [path]: content });
  expect(redactor(shop.root, {})(text)).toBe(masked);
});

test("settings that only speak of credentials leave code readable", () => {
  const values = {
    VITE_TOKEN_KEY: "access_token",
    TOKEN_STORAGE: "localStorage",
    PASSWORD_HASHER: "argon2id",
    SECRET_MANAGER_REGION: "eu-west-1",
    GOOGLE_APPLICATION_CREDENTIALS: "config/cloud.json",
  };
  const text = Object.entries(values)
    .map((entry) => entry.join("="))
    .join("\n");
  using shop = makeProject({ ".env": text });
  expect(redactor(shop.root, {})(text)).toBe(text);
});

async function answerTo(shop, reply, ...args) {
  using model = worker(reply, finish(), finish());
  await shop.run(model, "Look", ...args);
  return lastOf(model.requests[1]);
}

test("a committed value is masked after its file has changed", async () => {
  using shop = makeRepository({ ".env": `A=${KEY}\n` });
  shop.write(".env", "A=1\n");
  expect(await answerTo(shop, shell("git grep A= HEAD"))).toContain("A=[redacted]");
});

test("a worktree masks the ignored secrets of its checkout", async () => {
  using shop = makeRepository({ ".gitignore": ".env\n", ".env": `A=${KEY}\n`, "a.py": `A = "${KEY}"\n` });
  expect(await answerTo(shop, call("read_file", { path: "a.py" }), "--worktree")).toContain('A = "[redacted]"');
});

test("a server for embeddings gets no word of a secret in a signature, a comment or a search", async () => {
  using server = serveEmbeddings();
  const { inputs, env } = server;
  using shop = makeProject({
    ".env": "PASSWORD=zebra-quartz-77\n",
    "pay.py": 'def pay(word="zebra-quartz-77"):\n    """Uses zebra-quartz-77."""\n',
    "plain.py": 'print("zebra-quartz-77")\n',
  });
  await shop.loa(["index"], { env });
  await shop.loa(["search", "where do we log in with zebra-quartz-77"], { env });
  expect(inputs.join()).toMatch(/pay word redacted.*log in with redacted/);
  expect(inputs.join()).not.toMatch(/zebra|quartz/);
});

test("the mark is not copied in place of a secret, though code may use the word", async () => {
  const source = (password) => `URL = "postgres://app:${password}@db/shop"\n`;
  using shop = makeProject({ "a.py": source(KEY) });
  using model = worker(
    call("read_file", { path: "a.py" }),
    create("moved.py", source("[redacted]")),
    shell(`cat > a.py <<'END'\n${source("[redacted]")}END`),
    calls(create("log.py", 'HIDDEN = "[redacted]"\n'), finish()),
  );
  await shop.run(model, "Move the address");
  expect([shop.read("a.py"), shop.has("moved.py"), shop.has("log.py")]).toEqual([source(KEY), false, true]);
  expect(lastOf(model.requests[2])).toContain("cannot copy");
});

test("the middle of a private key is masked, and a certificate and checksums are not", () => {
  using shop = makeProject();
  const mask = redactor(shop.root, {});
  const line = `${KEY}+/${KEY}`;
  expect(mask(`3|${line}\n4|  "${line}\\n" +\nkeys.py:5:${line}`)).toBe(
    '3|[redacted]\n4|  "[redacted]\\n" +\nkeys.py:5:[redacted]',
  );
  const harmless = `-----BEGIN CERTIFICATE-----\n${line}\n-----END CERTIFICATE-----\nsha384-${line}\n${"a1f0".repeat(16)}`;
  expect(mask(harmless)).toBe(harmless);
});
