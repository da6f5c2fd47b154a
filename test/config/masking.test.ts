import { expect, test } from "bun:test";
import { serveEmbeddings } from "../support/embedding-server.ts";
import { call, calls, serveScript } from "../support/model-server.ts";
import { makeProject } from "../support/project.ts";
import { create, edits, finish, lastOf, patch, promptOf, shell } from "../support/replies.ts";

const CHECK = ["--check", "grep -q new a.txt"];
const FIX = calls(patch("a.txt", "old", "new"), finish());
const COMMIT = "git init -q . && git add -A && git -c user.name=t -c user.email=t@t commit -qm x";
const key = (number: number) => `q7Hd2Lx9Vb4Nm8Kp3Rt${number}`;

/** Gives the replies, then mends `a.txt`, and returns what the model read after each reply. */
async function answersTo(shop, replies) {
  using model = serveScript([...replies, FIX]);
  const { exit, stdout } = await shop.run(model, "Renew", ...CHECK);
  expect(exit, stdout).toBe(0);
  return model.requests.slice(1).map(lastOf);
}

test("a secret file's values are masked at any depth, ignored or not, and as a dotenv parser reads them", async () => {
  using shop = makeProject({
    "a.txt": "old\n",
    ".gitignore": "deploy/\n",
    "deploy/eu/.env": 'DB_PASSWORD=open sesame now # rotated\nSIGNING_SECRET="first half-1\nsecond half-2"\n',
    "api/.env.local": Buffer.from(`\uFEFFAPI_KEY=${key(1)}\n`, "utf16le"),
    "show.sh": "cat deploy/*/.e* api/.e* | tr -d '\\377\\376'",
  });
  const [shown] = await answersTo(shop, [shell("sh show.sh")]);
  expect(shown).toBe(
    'DB_PASSWORD=[redacted] # rotated\nSIGNING_SECRET="[redacted]\n[redacted]"\nAPI_KEY=[redacted]\n[exit 0]',
  );
});

test("values that come, change or go while a task runs are masked", async () => {
  using shop = makeProject({
    "a.txt": "old\n",
    "api/.env": `A=${key(1)}\n`,
    "make.sh": "mkdir web; echo B=$(printf q7Hd2Lx9)Vb4Nm8Kp3Rt2 > web/.env; cat web/.env",
    "take.sh": "mv api/.env api/plain; cat api/plain",
  });
  const saveThenTake = () => {
    shop.write("api/.env", `A=${key(3)}\n`);
    return shell("sh take.sh");
  };
  const [made, taken, old] = await answersTo(shop, [shell("sh make.sh"), saveThenTake, shell(`echo A=${key(1)}`)]);
  expect([made, taken, old].map((text) => text.split("\n")[0])).toEqual([
    "B=[redacted]",
    "A=[redacted]",
    "A=[redacted]",
  ]);
});

test("git shows neither a secret file's former values nor a remote's password", async () => {
  using shop = makeProject({ "a.txt": "old\n", "api/.env": `PORT=8000\nA=${key(1)}\n`, "web/.env": `B=${key(2)}\n` });
  shop.sh(`${COMMIT}; git remote add origin https://me:${key(4)}@example.com/x.git; rm web/.env`);
  shop.write("api/.env", `PORT=8000\nA=${key(3)}\n`);
  const shown = (await answersTo(shop, [shell("git diff"), shell("git remote -v")])).join();
  for (const part of [
    " PORT=8000\n-A=[redacted]\n+A=[redacted]",
    "-B=[redacted]",
    "//me:[redacted]@example.com/x.git",
  ]) {
    expect(shown).toContain(part);
  }
});

test("no export has a secret that its format escapes", async () => {
  const secret = 'pa"ss\\wo<rd-Zq81';
  using shop = makeProject({ "a.txt": "old\n", "api/.env": `PASSWORD='${secret}'\n` });
  using model = serveScript([calls(patch("a.txt", "old", "new"), finish(`Used ${secret}`))]);
  await shop.run(model, `Renew with ${secret}`, ...CHECK);
  for (const format of ["jsonl", "html", "markdown", "junit"]) {
    const { stdout } = await shop.loa(["export", "--format", format]);
    expect([format, stdout.includes("redacted"), stdout.includes("Zq81")]).toEqual([format, true, false]);
    if (format === "jsonl") expect(Bun.JSONL.parse(stdout)).toHaveLength(stdout.trim().split("\n").length);
  }
});

test("the first prompt and a search leave out secret files, and cut no token in half", async () => {
  const token = `ghp_${key(1)}${key(2).slice(4)}`;
  using shop = makeProject({
    "a.txt": "old\n",
    "config/credentials.yml": "stripe_api_key: hidden\n",
    "infra/terraform.tfvars": 'stripe_api_key = "hidden"\n',
    "pay.py": `stripe_api_key = [${"1, ".repeat(14)}"${token}", ${"2, ".repeat(80)}]\n`,
  });
  using model = serveScript([call("search", { query: "stripe_api_key" }), FIX]);
  await shop.run(model, "Rename stripe_api_key", ...CHECK);
  expect(lastOf(model.requests[1])).toContain("pay.py");
  expect(promptOf(model.requests[1])).not.toMatch(/hidden|ghp_/);
});

test("an edit that types the mark keeps the secret, however it is written", async () => {
  const source = (host, password) => `URL = "postgres://app:${password}@${host}/shop"\n`;
  using shop = makeProject({ "a.txt": "old\n", "db.py": source("one", key(1)) });
  const written = [];
  const after = (reply) => () => {
    written.push(shop.read("db.py"));
    return reply;
  };
  const answers = await answersTo(shop, [
    call("read_file", { path: "db.py" }),
    edits("@@ db.py 1", source("two", "[redacted]").trim()),
    after(patch("db.py", "app:[redacted]@two", "app:[redacted]@three")),
    after(create("db.py", source("four", "[redacted]"))),
    after(create("db.py", 'PASSWORD = "[redacted]"\n')),
  ]);
  expect([...written, shop.read("db.py")]).toEqual(
    ["two", "three", "four", "four"].map((host) => source(host, key(1))),
  );
  expect(answers.at(-1)).toContain("stands for a secret");
  expect(answers.join()).not.toContain(key(1));
});

test("a server for embeddings gets masked code", async () => {
  using server = serveEmbeddings();
  const { inputs, env } = server;
  using shop = makeProject({ "pay.py": `# Pays with ${key(1)}.\ndef pay():\n    pass\n`, "api/.env": `A=${key(1)}\n` });
  await shop.loa(["index"], { env });
  expect(inputs.join()).toContain("redacted");
  expect(inputs.join()).not.toMatch(/q7Hd/i);
});
