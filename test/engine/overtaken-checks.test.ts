/** A person changes a step while its check is running for the baseline. */
import { expect, test } from "bun:test";
import { serveScript } from "../support/model-server.ts";
import { servePage } from "../support/page-server.ts";
import { HANG, made, making, planFile, proposal } from "../support/plans.ts";
import { makeProject, until } from "../support/project.ts";
import { met, stepIn } from "../support/replies.ts";

const HOLD = "touch ../began; until test -f ../go; do sleep 0.02; done";

async function changeMeanwhile(shop, ...edit) {
  await until(() => shop.has("../began"));
  expect((await shop.loa(["plan", ...edit])).exit).toBe(0);
  shop.write("../go", "");
}

test("a step that is removed asks nothing about its check", async () => {
  using shop = makeProject();
  const steps = [making("a", { check: `${HOLD}; gerp x` }), making("b")];
  using model = serveScript((body) => ({ a: HANG, b: made("b") })[stepIn(body)] ?? proposal(steps));
  await shop.loa(["run", "Make them", "--mode", "planned"], { model });
  await using server = await servePage(shop, { model });
  await server.press("plan?task=1", "choice=yes");
  await changeMeanwhile(shop, "remove", "a");
  const report = () => server.text("report?task=1");
  await until(async () => /Proved|cannot start/.test(await report()));
  expect(await report()).not.toContain("cannot start");
});

test("the failure of a step's old check does not make its new one a proof", async () => {
  using shop = makeProject(planFile([making("b", { check: `${HOLD}; false` })]));
  using model = serveScript((body) => (body.response_format ? met() : made("b")));
  const running = shop.run(model, "--plan", "plan.yaml");
  await changeMeanwhile(shop, "change", "b", "--check", "true");
  const own = (await running).events.findLast(({ type, audit }) => type === "evaluated" && !audit);
  expect(own.verdicts).toMatchObject([{ check: "true", status: "judged" }]);
});
