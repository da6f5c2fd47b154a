import { call, serveScript } from "../support/model-server.ts";

/** Sends each reply in turn, and returns the results of all their calls. */
export async function results(shop, ...replies) {
  using model = serveScript([...replies, { status: 401 }]);
  await shop.run(model, "Zzz");
  return model.requests
    .at(-1)
    .messages.filter(({ role }) => role === "tool")
    .map(({ content }) => content);
}
export const read = (path, more) => call("read_file", { path, ...more });
