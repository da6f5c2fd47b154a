/** A small project and a scripted model that migrates it by a plan, with a rollback and a command to approve. */
import { call, calls, type Responder, say } from "../support/model-server.ts";
import { create, finish, met, patch, promptOf, shell, stepIn } from "../support/replies.ts";

const NAMES = ["carts", "invoices", "orders", "refunds"];
const filler = Array.from({ length: 12 }, (_, index) => `export const FIELD_${index} = "field-${index}";\n`).join("");

const caller = (name: string, body: string) =>
  `${body}\n\n${filler}\n// Looks up one of the ${name}.\nexport async function get(id: string) {\n`;
const before = (
  name: string,
) => `${caller(name, 'import { request } from "../http/request";')}  const res = await request("GET", \`/${name}/\${id}\`);
  if (res.status >= 400) throw new Error(res.body);
  return JSON.parse(res.body);
}
`;

export const FILES = {
  ...Object.fromEntries(NAMES.map((name) => [`src/api/${name}.ts`, before(name)])),
  "src/http/request.ts":
    "export async function request(method: string, path: string) {\n  return { status: 200, body: method + path };\n}\n",
  "dev/stubs.ts": 'export const mock = stub("request");\n',
  "docs/guide.md": "# Guide\n\nCall request() to reach the shop.\n",
  "scripts/mocks.sh": `grep -q mockAgent dev/stubs.ts || { echo "Error: the stub leaks between tests" >&2; exit 1; }
test -f vendor/undici || { printf "Error: Cannot find package 'undici'\\n  imported from dev/stubs.ts:1\\n" >&2; exit 1; }
`,
};

const PLAN = {
  criteria: [
    { text: "No call to request() is left", check: "! grep -rn 'await request(' src" },
    { text: "The API tests pass", check: "sh scripts/mocks.sh" },
    { text: "The guide describes client.fetch()" },
  ],
  steps: [
    { id: "client", goal: "Add client.fetch()", check: "grep -qs fetch src/http/client.ts" },
    {
      id: "callers",
      goal: "Update callers",
      needs: ["client"],
      for_each: "src/api/*.ts",
      check: "grep -q client.fetch {file}",
    },
    { id: "retries", goal: "Port retries", needs: ["client"], check: "grep -qs withRetry src/http/retry.ts" },
    {
      id: "mocks",
      goal: "Update test mocks",
      hypothesis: "The API tests pass without stubbing request().",
      needs: ["retries"],
      check: "sh scripts/mocks.sh",
    },
    { id: "guide", goal: "Update the guide", needs: ["retries"] },
    {
      id: "remove",
      goal: "Remove request()",
      needs: ["callers", "mocks"],
      check: "! grep -q function src/http/request.ts",
    },
  ],
};

export const INSTALL = "mkdir -p vendor && echo 7.1 > vendor/undici";

export function migration(): Responder {
  const read = (path: string) => call("read_file", { path });
  const scripts = {
    planning: [calls(read("src/http/request.ts"), call("search", { query: "request" })), call("update_plan", PLAN)],
    client: [
      calls(
        create("src/http/client.ts", "export const client = {\n  fetch: (path: string) => fetch(path),\n};\n"),
        call("remember", { fact: "Every call to the shop goes through client.fetch().", path: "src/http/request.ts" }),
        finish("Added `client.fetch()`."),
      ),
    ],
    retries: [
      calls(create("src/http/retry.ts", "export const withRetry = 3;\n"), finish("A 503 is retried **three** times.")),
    ],
    mocks: [
      calls(patch("dev/stubs.ts", 'stub("request")', 'stub("fetch")'), finish()),
      finish(),
      calls(read("dev/stubs.ts"), read("src/http/client.ts"), call("search", { query: "stub" })),
      calls(patch("dev/stubs.ts", 'stub("request")', "mockAgent()"), shell("sh scripts/mocks.sh")),
      calls(say("The old mocks cannot intercept fetch."), shell(INSTALL)),
      finish("Each test has its own mock agent."),
    ],
    guide: [
      calls(
        patch("docs/guide.md", "request()", "client.fetch()"),
        create("artifact:migration-notes.md", "# Notes\n\n- `request()` is gone.\n"),
        finish("The guide names the new client."),
      ),
    ],
    remove: [calls(read("src/http/request.ts"), create("src/http/request.ts", "export {};\n"), finish("It is gone."))],
  };
  return (body) => {
    if (promptOf(body).includes("notes.txt.")) return read("notes.txt");
    if (body.response_format) return met("The guide's example uses client.fetch().");
    const [step = "planning", path = ""] = stepIn(body)?.split(":") ?? [];
    if (step !== "callers") return scripts[step]?.shift() ?? say("Nothing is left to do.");
    const name = path.replace(/.*\/|\.ts$/g, "");
    return calls(
      patch(path, 'import { request } from "../http/request";', 'import { client } from "../http/client";'),
      patch(
        path,
        before(name).split("{\n").at(-1) ?? "",
        `  const res = await client.fetch(\`/${name}/\${id}\`);\n  return await res.json();\n}\n`,
      ),
      finish(),
    );
  };
}
