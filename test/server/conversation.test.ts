/** The conversation while a reply is on its way. */
import { expect, test } from "bun:test";
import { say, serveScript } from "../support/model-server.ts";
import { servePage } from "../support/page-server.ts";
import { makeProject, until } from "../support/project.ts";
import { finish } from "../support/replies.ts";

const LONG = `${Array.from({ length: 40 }, (_, index) => `Line ${index} of it.`).join(" ")} Answer one.`;

test.each([
  ["a reply", say(LONG)],
  ["a summary", finish(LONG)],
])("%s stands whole under its question, also if the next was sent early or just too late", async (_, answer) => {
  const first = Promise.withResolvers();
  using shop = makeProject();
  using model = serveScript([() => first.promise, say("Answer two."), say("Answer three.")]);
  await using server = await servePage(shop, { model });
  const conversation = async () => (await server.text("session?task=1")).split("Log ").at(-1);
  await server.post("start", { text: "Question one?" });
  await until(() => model.requests.length === 1);
  await server.post("steer?task=1", { text: "Question two?" });
  first.resolve(answer);
  await until(async () => (await server.text("session?task=1")).includes("Answered"));

  const late = await server.post("steer?task=1", { text: "Question three?" });
  expect(late.headers.get("location")).toEndWith("task=2");
  await until(async () => (await server.text("report?task=2")).includes("Answered"));
  expect((await conversation()).match(/(Question|Answer) \w+(?=[.?])/g)).toEqual(
    ["one", "two", "three"].flatMap((number) => [`Question ${number}`, `Answer ${number}`]),
  );
});
