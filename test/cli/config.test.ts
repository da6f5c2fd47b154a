import { expect, test } from "bun:test";
import Ajv from "ajv";
import { parse } from "yaml";
import { KEYS } from "../../src/config/keys.ts";
import { parsePlan } from "../../src/task/plan-file.ts";
import { makeProject } from "../support/project.ts";

test("config shows each value with its origin and no secret, and sets one", async () => {
  using shop = makeProject({ ".loa.json": '{"model": "theirs"}' });
  const file = `${shop.home}/.config/loa/config.json`;
  await Bun.write(file, '// mine\n{"top_p": 0.5}');
  expect((await shop.loa(["config", "set", "model", "mine"])).stderr).toContain(".loa.json overrides");
  await shop.loa(["config", "set", "api_key", "-"], { stdin: "sk-hush\n" });
  await shop.loa(["config", "unset", "top-p"]);
  expect((await shop.loa(["config", "set", "api_key", "-"], { stdin: "" })).exit).toBe(2);
  const saved = await Bun.file(file).text();
  expect([saved.split("\n")[0], Bun.JSONC.parse(saved)]).toEqual(["// mine", { model: "mine", api_key: "sk-hush" }]);

  const { stdout } = await shop.loa(["config", "--concurrency", "3"], { env: { LOA_TEMPERATURE: "1" } });
  const rows = stdout.split("\n").map((row) => row.replace(/ +/g, " "));
  expect(rows).toContainValues([
    'model "theirs" .loa.json',
    `api_key "(hidden)" ${file}`,
    "concurrency 3 --concurrency",
    "temperature 1 LOA_TEMPERATURE",
    "sandbox false default",
    "top_p not set",
  ]);
  expect((await shop.loa(["config", "get", "model"])).stdout).toBe("theirs\n");
  expect(await shop.loa(["config", "set", "modle", "x"])).toMatchObject({
    exit: 2,
    stderr: expect.stringContaining('"model"'),
  });
  expect(await shop.loa(["config", "set", "top_p", "7"])).toMatchObject({
    exit: 2,
    stderr: expect.stringContaining("0 to 1"),
  });
});

test("a bad setting blocks neither its own mending, nor completions and schemas", async () => {
  using shop = makeProject({ "../home/.config/loa/config.json": '{"top_p": 7, "temperature": "hot"}' });
  expect((await shop.loa(["completions", "--suggest", "--", "conf"])).stdout).toStartWith("config\t");
  expect((await shop.loa(["schema", "settings"])).exit).toBe(0);
  expect((await shop.loa(["stop"])).stderr).toContain("no tasks");
  expect((await shop.loa(["config"])).exit).toBe(2);
  expect(await shop.loa(["config", "unset", "top_p"])).toMatchObject({
    exit: 0,
    stderr: expect.stringContaining("temperature must be"),
  });
  expect(await shop.loa(["config", "set", "temperature", "1"])).toMatchObject({ exit: 0, stderr: "" });
  expect((await shop.loa(["config", "unset", "top_p"])).stdout).toContain("does not set top_p");
});

test("a mistyped flag is named without its value", async () => {
  using shop = makeProject();
  expect((await shop.loa(["config", "--apikey=sk-hush"])).stderr).toContain("There is no flag --apikey. Did you");
});

async function validator(name) {
  using shop = makeProject();
  return new Ajv({ allowUnionTypes: true }).compile(JSON.parse((await shop.loa(["schema", name])).stdout));
}

test("the settings' schema and Loa agree on every key", async () => {
  const isValid = await validator("settings");
  const samples = [
    -1,
    0,
    0.5,
    1,
    2,
    3,
    30_001,
    2_000_001,
    true,
    "ask_all",
    ["a"],
    [1],
    { a: "b" },
    { a: { command: "x" } },
  ];
  for (const [key, { kind }] of Object.entries(KEYS)) {
    // Loa also converts what is spelled loosely. The schema asks for the value as it is meant.
    const isMeant = (value) => typeof kind.read(value) === typeof value;
    const takes = samples.filter((value) => isValid({ [key]: value }));
    expect([key, takes]).toEqual([key, samples.filter(isMeant)]);
  }
  expect([isValid({ $schema: "x", permissions: { mode: "ask_all" } }), isValid({ modle: "x" })]).toEqual([true, false]);
});

test("the plan's schema and Loa agree", async () => {
  const isValid = await validator("plan");
  const documented = (await Bun.file(`${import.meta.dir}/../../docs/plans.md`).text()).match(/```yaml\n(.*?)```/s)[1];
  for (const plan of [
    documented,
    "{goal: g, criteria: [ok], steps: [{id: 1, goal: a}, {id: b, goal: b, needs: 1, check: true}]}",
  ]) {
    expect(parsePlan(plan, "plan").steps).not.toBeEmpty();
    expect(isValid(parse(plan))).toBe(true);
  }
  for (const plan of [
    "{goal: g, steps: []}",
    "{goal: g, criteria: [{check: x}], steps: [{id: a, goal: a}]}",
    "{goal: g, steps: [{id: a}]}",
    "{goal: g, steps: [{id: a, goal: a, need: b}]}",
  ]) {
    expect(() => parsePlan(plan, "plan")).toThrow();
    expect(isValid(parse(plan))).toBe(false);
  }
});

test("a settings file in UTF-16 is named as such, and is left as it is", async () => {
  const text = '{"model": "m"}';
  const forms = [`\uFEFF${text}`, text].map((one) => Buffer.from(one, "utf16le"));
  const said = expect.stringContaining("is UTF-16 text. Save it as UTF-8.");
  for (const bytes of [...forms, ...forms.map((one) => Buffer.from(one).swap16())]) {
    using shop = makeProject({ ".loa.json": bytes });
    expect(await shop.loa(["config"])).toMatchObject({ exit: 2, stderr: said });
  }
  using shop = makeProject({ ".mcp.json": forms[0] });
  expect(await shop.loa(["config"])).toMatchObject({ exit: 0, stderr: said });
  const file = "../home/.config/loa/config.json";
  shop.write(file, forms[0]);
  expect(await shop.loa(["config", "set", "model", "n"])).toMatchObject({ exit: 2, stderr: said });
  expect(shop.read(file)).toBe(forms[0].toString());
});
