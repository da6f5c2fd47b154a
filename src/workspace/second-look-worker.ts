/** The thread of `second-look.ts`. */

import { CONFIRMED, OPEN, type Request } from "./second-look.ts";
import { hashOfStats, tryStat } from "./stamps.ts";

addEventListener("message", ({ data }) => {
  const { root, folders, states }: Request = data;
  for (const [place, { path, names, hash }] of folders.entries()) {
    if (Atomics.load(states, place) !== OPEN) continue;
    const stats = names.split("/").map((name) => tryStat(`${root}/${path}/${name}`));
    if (stats.every((each) => each !== undefined) && hashOfStats(stats) === hash)
      Atomics.store(states, place, CONFIRMED);
  }
});
