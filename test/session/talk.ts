import { serveScript } from "../support/model-server.ts";
import { met } from "../support/replies.ts";

/** A model that accepts any work, and a way to give it one follow-up after another. */
export function talkTo(shop, options = {}) {
  let replies = [];
  const model = serveScript((body) => {
    const reply = body.response_format ? met() : replies.shift();
    return typeof reply === "function" ? reply(body) : reply;
  }, options);
  let isFirst = true;
  return {
    model,
    /** Runs a task, in the session of the last unless `flags` name another. `sent` are the requests that offered tools. */
    async ask(request, script, ...flags) {
      const from = model.requests.length;
      replies = [...script];
      const follows = isFirst || flags.includes("--follow") ? [] : ["--continue"];
      isFirst = false;
      const ended = await shop.run(model, request, ...follows, ...flags);
      const { sent = [], judged = [] } = Object.groupBy(model.requests.slice(from), ({ response_format }) =>
        response_format ? "judged" : "sent",
      );
      return { ...ended, sent, judged };
    },
    [Symbol.dispose]() {
      model.assertFinished();
      model.stop();
    },
  };
}
