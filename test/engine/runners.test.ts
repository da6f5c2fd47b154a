/** The real test runners, where they are installed. Set LOA_TEST_SLOW_RUNNERS=1 for those that take long. */
import { describe, expect, test } from "bun:test";
import { homedir } from "node:os";
import { calls, serveScript } from "../support/model-server.ts";
import { makeProject } from "../support/project.ts";
import { finish, lastOf, met, patch } from "../support/replies.ts";
import { RUNNER_PROJECTS } from "./runner-projects.ts";

const env = { RUSTUP_HOME: process.env.RUSTUP_HOME ?? `${homedir()}/.rustup`, GOCACHE: `${homedir()}/.cache/go-build` };

for (const [runner, { needs, isSlow, command, shared, part }] of Object.entries(RUNNER_PROJECTS)) {
  const isWanted = needs.every((program) => Bun.which(program)) && (!isSlow || process.env.LOA_TEST_SLOW_RUNNERS);

  /** Starts from the states of a and b, and has the model change one. */
  async function work(states, name, state, flag) {
    using shop = makeProject({ ...shared, ...part("a", states.a), ...part("b", states.b) });
    const [source] = Object.keys(part(name, state));
    const edit = calls(patch(source, `"${states[name]}"`, `"${state}"`), finish());
    using model = serveScript((body, index) => (body.response_format ? met() : index === 0 ? edit : { status: 401 }));
    const ran = await shop.loa(["run", "Tidy up", "--yes", "--json", "--mode", "fast", flag, command], { model, env });
    const { flags } = ran.events.findLast(({ type }) => type === "evaluated");
    return { ...ran.result.criteria[0], flags: flags.map(({ detail }) => detail), told: lastOf(model.requests.at(-1)) };
  }

  describe.if(Boolean(isWanted))(runner, () => {
    test("proves a fix, and not a test that is now skipped", async () => {
      const start = { a: "bad", b: "good" };
      const [fixed, skipped] = await Promise.all(["good", "skip"].map((state) => work(start, "a", state, "--check")));
      expect(fixed).toMatchObject({ status: "proved" });
      expect(skipped).toMatchObject({ status: "judged", evidence: expect.stringMatching(/skips or lacks .*total/i) });
    }, 300_000);

    test("finds a new failure behind an old one of the same name, and does not take an old one for new", async () => {
      const [hidden, revealed] = await Promise.all([
        work({ a: "bad", b: "good" }, "b", "bad", "--checks"),
        work({ a: "bad", b: "bad" }, "a", "good", "--checks"),
      ]);
      expect(hidden.told).toMatch(/has new failures \([^,]*total\)/i);
      expect(revealed).toMatchObject({ status: "judged", flags: ["it still fails, with no new failures"] });
    }, 300_000);
  });
}
