import { expect, test } from "bun:test";
import { call, serveScript } from "../support/model-server.ts";
import { makeProject } from "../support/project.ts";
import { finish, met, promptOf } from "../support/replies.ts";

const DOT = Buffer.from(
  "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mP8z8BQDwAEhQGAhKmMIQAAAABJRU5ErkJggg==",
  "base64",
);
const WIDE = await new Bun.Image(DOT).resize(4000, 2000).webp().bytes();
const FILES = { "a.txt": "one\n", "../shot.webp": WIDE };
const ATTACH = ["--attach", "../shot.webp"];
const UNSEEN = "Attached images that you cannot see: shot.webp";

const imagesIn = ({ messages }) =>
  messages.flatMap(({ content }) => content).flatMap((part) => part.image_url?.url ?? []);
const warningsOf = ({ events }) => events.filter(({ type }) => type === "warned").map(({ text }) => text);

test("an image is scaled down, sent with every turn, stored once and replayed exactly", async () => {
  using shop = makeProject(FILES);
  using model = serveScript([call("read_file", { path: "a.txt" }), finish(), met()], { strict: false });
  expect((await shop.run(model, "What is wrong here?", ...ATTACH)).exit).toBe(0);

  const [first, second] = model.requests;
  const [url] = imagesIn(first);
  const sent = await new Bun.Image(Buffer.from(url.replace("data:image/png;base64,", ""), "base64")).metadata();
  expect(sent).toMatchObject({ format: "png", width: 1280, height: 640 });
  expect(second.messages.slice(0, 2)).toEqual(first.messages);
  expect((await shop.loa(["replay"])).exit).toBe(0);
  expect(JSON.parse((await shop.loa(["log", "--context", "2", "--json"])).stdout)).toEqual(second);
  expect((await shop.loa(["export"])).stdout.split(url).length).toBe(2);
});

test("a model that is known not to see is told in one line, and so is the user", async () => {
  using shop = makeProject(FILES);
  const intercept = ({ url }) =>
    url.includes("/props") ? Response.json({ chat_template_caps: {}, modalities: { vision: false } }) : undefined;
  using model = serveScript([finish(), met()], { tellsWindow: false, intercept });
  const ran = await shop.run(model, "What is wrong here?", ...ATTACH);
  model.assertFinished();
  expect(promptOf(model.requests[0])).toContain(UNSEEN);
  expect(warningsOf(ran)).toEqual([expect.stringContaining("cannot see images")]);
});

test.each([
  [500, "image input is not supported - hint: if this is unexpected, you may need to provide the mmproj"],
  [400, "content must be a string"],
])("after a %d for the image, the task goes on without it", async (status, error) => {
  using shop = makeProject(FILES);
  using model = serveScript([{ status, error }, finish(), met()], { strict: false });
  const ran = await shop.run(model, "What is wrong here?", ...ATTACH);
  expect([ran.exit, model.requests.map((body) => imagesIn(body).length)]).toEqual([0, [1, 0, 0]]);
  expect(promptOf(model.requests[1])).toContain(UNSEEN);
  expect(warningsOf(ran)).toEqual([expect.stringContaining(error)]);
});

test("a damaged image, and those that the window has no room for, are named and left out", async () => {
  const names = Array.from({ length: 10 }, (_, index) => `${index + 1}.webp`);
  using shop = makeProject({
    ...Object.fromEntries(names.map((name) => [name, WIDE])),
    "cut.png": DOT.subarray(0, 30),
  });
  using model = serveScript([finish(), met()], { strict: false, window: 8192 });
  const ran = await shop.run(model, "Compare them", ...[...names, "cut.png"].flatMap((name) => ["--attach", name]));
  expect(warningsOf(ran)).toEqual([
    expect.stringContaining("cut.png cannot be read as an image"),
    expect.stringContaining("no room for the image 1.webp"),
  ]);
  expect([ran.exit, imagesIn(model.requests[0]).length]).toEqual([0, 9]);
});
