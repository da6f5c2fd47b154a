import { calls, serveScript } from "../support/model-server.ts";
import { makeProject } from "../support/project.ts";
import { finish, met } from "../support/replies.ts";

export const numbered = (count) => Array.from({ length: count }, (_, index) => `line ${index + 1}\n`).join("");

/** A project whose files are committed, after `setup` has run in it. */
export function makeRepository(files, setup = "true") {
  const shop = makeProject(files);
  shop.sh(`git init -q -b main && git config user.name Tester && git config user.email tester@example.test
    ${setup}; git add -A && git commit -qm start --allow-empty`);
  return shop;
}

/** A model that gives these replies in turn, and accepts any work. */
export function worker(...replies) {
  return serveScript((body) => {
    const reply = body.response_format ? met() : replies.shift();
    return typeof reply === "function" ? reply() : reply;
  });
}

/** Runs a task in which the model makes these calls. */
export async function work(shop, made, ...args) {
  using model = worker(calls(...made, finish("It is changed.")));
  return await shop.run(model, "Change it", ...args);
}
