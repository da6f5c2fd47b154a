import { expect, test } from "bun:test";
import { call, calls, serveScript } from "../support/model-server.ts";
import { makeProject } from "../support/project.ts";
import { create, finish, lastOf, met, promptOf } from "../support/replies.ts";

const read = (path) => call("read_file", { path });
const skill = (name, description, body = "Steps.") => `---\nname: ${name}\ndescription: ${description}\n---\n${body}\n`;
const warningsOf = ({ events }) => events.filter(({ type }) => type === "warned").map(({ text }) => text);
const resultsOf = (body) => body.messages.filter(({ role }) => role === "tool").map(({ content }) => content);

test("CLAUDE.md counts only where there is no AGENTS.md, after the user's own instructions", async () => {
  using shop = makeProject({ "CLAUDE.md": "Use tabs.", "../home/.config/loa/AGENTS.md": "Be brief." });
  using model = serveScript([finish(), met(), finish(), met()]);
  await shop.run(model, "Hello?");
  shop.write("AGENTS.md", "Use spaces.");
  await shop.run(model, "Hello?");
  expect(model.requests[0].messages[0].content).toContain("Be brief.\n\nUse tabs.");
  expect(model.requests[2].messages[0].content).toMatch(/Be brief\.\n\nUse spaces\.(?!.*tabs)/s);
});

test("a folder's instructions come once, with the first work in it, and hold back a finish that has not read them", async () => {
  using shop = makeProject({
    "api/AGENTS.md": "Return JSON.",
    "api/v2/CLAUDE.md": "Never paginate.",
    "api/v2/a.txt": "a\n",
    "web/AGENTS.md": "No frameworks.",
    "docs/AGENTS.md": "Write plainly.",
    "node_modules/dep/AGENTS.md": "Send patches.",
    "node_modules/dep/a.txt": "a\n",
  });
  using model = serveScript([
    calls(read("api/v2/a.txt"), read("node_modules/dep/a.txt")),
    calls(create("api/b.txt", "b\n"), create("web/c.txt", "c\n"), finish()),
    finish(),
  ]);
  const { exit } = await shop.run(model, "Zzz", "--check", "test -f web/c.txt");

  model.assertFinished();
  const [first, second, third] = model.requests;
  expect(resultsOf(second)[0]).toEndWith(
    "for api/\nReturn JSON.\n\n# Project instructions for api/v2/\nNever paginate.",
  );
  expect(promptOf(third).match(/Return JSON|No frameworks|Write plainly|Send patches/g)).toEqual([
    "Return JSON",
    "No frameworks",
  ]);
  expect([exit, lastOf(third)]).toEqual([0, expect.stringContaining("Not finished")]);
  expect(third.messages.slice(0, 2)).toEqual(first.messages);
});

test("a step starts with the instructions of its scope", async () => {
  const plan = "goal: Zzz\nsteps:\n  - id: one\n    goal: Zzz\n    scope: [api/**]\n    check: test -f api/b.txt\n";
  using shop = makeProject({ "api/AGENTS.md": "Return JSON.", "../plan.yaml": plan });
  using model = serveScript([calls(create("api/b.txt", "b\n"), finish())]);
  expect((await shop.run(model, "--plan", "../plan.yaml")).exit).toBe(0);
  expect(promptOf(model.requests[0])).toContain("# Project instructions for api/\nReturn JSON.");
});

test("a skill costs a line until it is read, and its files stay within its folder", async () => {
  using shop = makeProject({
    ".claude/skills/release/SKILL.md": `\uFEFF${skill("release", "Use when: shipping", "Tag it first.")}`.replaceAll(
      "\n",
      "\r\n",
    ),
    ".agents/skills/pdf/SKILL.md": skill("pdf", "The repository's"),
    ".agents/skills/quiet/SKILL.md": skill("quiet", "Hidden\ndisable-model-invocation: true"),
    "../home/.agents/skills/pdf/SKILL.md": skill("pdf", ">\n  Fill in\n  forms").replaceAll("\n", "\r"),
    "../home/.agents/skills/pdf/references/forms.md": "Flatten them.",
    "../home/private.txt": "Dear diary",
  });
  const paths = ["skill:release", "skill:pdf/references/forms.md", "skill:pdf/../../../private.txt", "skill:relase"];
  using model = serveScript([calls(...paths.map(read)), finish(), met()]);
  await shop.run(model, "Zzz");

  expect(promptOf(model.requests[0])).toContain("\n- pdf: Fill in forms\n- release: Use when: shipping\n");
  expect(promptOf(model.requests[0])).not.toMatch(/Tag it first|quiet|repository's/);
  expect(resultsOf(model.requests[1])).toEqual([
    expect.stringContaining(`Tag it first.\n[Its files are in ${shop.root}/.claude/skills/release.`),
    "1|Flatten them.",
    expect.stringContaining("outside"),
    expect.stringContaining('"release"'),
  ]);
});

test("a malformed skill is named and left out, and hundreds of good ones keep to their share", async () => {
  using shop = makeProject({
    ".agents/skills/bare/SKILL.md": "Just text.",
    ".agents/skills/binary/SKILL.md": new Uint8Array(64),
    ".agents/skills/broken/SKILL.md": skill("[oops", "Fine"),
    "../outside/SKILL.md": skill("linked", "From elsewhere"),
  });
  shop.sh("ln -s ../../../outside .agents/skills/linked");
  for (let n = 0; n < 300; n++) shop.write(`.claude/skills/s${n}/SKILL.md`, skill(`s${n}`, "Long. ".repeat(100)));
  using model = serveScript([finish(), met()]);
  const ran = await shop.run(model, "Zzz");

  expect(ran.exit).toBe(0);
  expect(warningsOf(ran).map((text) => text.match(/^\.agents\/skills\/(\w+)\/SKILL\.md is not used: /)?.[1])).toEqual([
    "bare",
    "binary",
    "broken",
    "linked",
  ]);
  expect(model.requests[0].messages[0].content).toContain("and 100 more");
  expect(model.requests[0].messages[0].content.length).toBeLessThan(3000);
});
