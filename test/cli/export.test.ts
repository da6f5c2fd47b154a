import { expect, test } from "bun:test";
import { dirname } from "node:path";
import MarkdownIt from "markdown-it";
import { parse } from "yaml";
import { plain } from "../../src/engine/record/markdown.ts";
import { calls, say, serveScript } from "../support/model-server.ts";
import { servePage } from "../support/page-server.ts";
import { LOA, makeProject, until } from "../support/project.ts";
import { finish, patch, shell } from "../support/replies.ts";

const KEY = "k3y9x7a1b2c3d4e5";
const env = { SHOP_TOKEN: KEY };
const WILD = `<img src=x> ![x](y) ]]> "@team" \x1b ${KEY}`;

async function finishedShop() {
  const shop = makeProject({ "a`b.txt": "old\n" });
  using model = serveScript([calls(patch("a`b.txt", "old", "new"), finish(`Uses \`a<b\`.\n# ${WILD}\n===`))]);
  await shop.run(model, `Renew ${WILD}`, "--check", "cat *.txt | grep new");
  return shop;
}

test("the Markdown report gives verdicts and files, and others' text stays text", async () => {
  using shop = await finishedShop();
  const { stdout } = await shop.loa(["export", "--format", "markdown"], { env });
  const html = new MarkdownIt({ html: true }).render(stdout);
  expect(html).toMatch(
    /<strong>Done.*Uses <code>a&lt;b<\/code>.*<code>@team<\/code>.*<strong>proved.*<code>a`b.txt<\/code> \+1 −1/s,
  );
  expect(html).not.toMatch(new RegExp(`<img|<a |<h1|${KEY}`));
});

test.each(["http://a.test/<img src=x>", "http://a.test/`<img src=x>`", "http://a.test/(`![a b](x)`"])(
  "a bare link cannot swallow an escape: %s",
  (text) => {
    expect(new MarkdownIt({ html: true, linkify: true }).render(plain(text))).not.toContain("<img");
  },
);

const READ_XML = `import sys, xml.etree.ElementTree as E
suite = E.parse(sys.argv[1]).find("testsuite")
print(*[suite.get(key) for key in ("tests", "failures", "errors", "skipped")], *[case[0].tag for case in suite])`;

test.skipIf(!Bun.which("python3"))(
  "the JUnit report parses, with python3, and fails exactly when the task is not done",
  async () => {
    using shop = await finishedShop();
    const read = async () => {
      await shop.loa(["export", "-o", "../junit.xml"], { env });
      expect(shop.read("../junit.xml")).not.toContain(KEY);
      return shop.sh(`python3 -c '${READ_XML}' ../junit.xml`);
    };
    expect(await read()).toBe("2 0 0 0 system-out system-out\n");
    using idle = serveScript(() => finish());
    await shop.run(idle, "Fail", "--mode", "fast", "--check", "false");
    expect(await read()).toBe("2 2 0 0 failure failure\n");
    using asking = serveScript([shell("make")]);
    await shop.loa(["run", "Wait"], { model: asking });
    expect(await read()).toBe("2 0 1 1 error skipped\n");
  },
);

test("the documented CI step leaves its reports and a patch", async () => {
  const page = await Bun.file(`${import.meta.dir}/../../docs/automation.md`).text();
  const { run } = parse(page.match(/```yaml\n(.*?)```/s)[1]).jobs.loa.steps.find(({ id }) => id === "work");
  using shop = makeProject({ "a.txt": "old\n" });
  using model = serveScript([calls(patch("a.txt", "old", "new"), finish())]);
  const job = {
    REQUEST: "--renew it",
    CHECK: "grep new a.txt",
    RUNNER_TEMP: shop.home,
    GITHUB_STEP_SUMMARY: "../summary",
  };
  const env = shop.environment({ model, env: { ...job, PATH: `${dirname(LOA)}:${process.env.PATH}` } });
  expect(await Bun.spawn(["bash", "-e", "-c", run], { cwd: shop.root, env, stderr: "ignore" }).exited).toBe(0);
  expect(shop.sh("cat ../summary ~/loa/changes.patch ~/loa/junit.xml")).toMatch(/\*\*Done.*\+new.*failures="0"/s);
});

test("an answer that nothing graded is exported as one, and later changes do not speak of its verdicts", async () => {
  using shop = makeProject({ "a.txt": "old\n" });
  using model = serveScript([say("It says old.")]);
  await using server = await servePage(shop, { model });
  await server.post("start", { text: "What does a.txt say?" });
  await until(async () => (await server.text("report?task=1")).includes("Answered"));
  shop.write("a.txt", "new\n");
  for (const [format, said] of [
    ["markdown", /\*\*Answered\*\*.*It says old.*nothing graded it/s],
    ["html", /Answered.*not graded.*It says old/s],
    ["junit", /failures="0".*<skipped message="answered, and not graded: It says old\."/s],
  ]) {
    const { stdout } = await shop.loa(["export", "--format", format]);
    expect(stdout).toMatch(said);
    expect(stdout).not.toMatch(/Done|no longer hold/);
  }
});

test("an export that is saved in the project is not named as a change since the task", async () => {
  using shop = makeProject({ "a.txt": "old\n" });
  using model = serveScript([calls(patch("a.txt", "old", "new"), finish())]);
  await shop.run(model, "Renew", "--check", "grep -q new a.txt");
  await Promise.all(["r.html", "r.md", "r.xml", "r.jsonl"].map((name) => shop.loa(["export", "-o", name])));
  shop.write("mine.md", "# Mine\n");
  expect(shop.sh(`'${LOA}' export --format markdown > piped.md; cat piped.md`)).toContain("no longer hold: mine.md.");
  expect((await shop.loa(["replay"])).stdout).toContain("no longer hold: mine.md.");
});
