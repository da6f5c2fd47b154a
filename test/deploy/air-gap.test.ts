import { expect, test } from "bun:test";
import { exec, lacks } from "./tools.ts";

const onLoopback = (port) => `{sa_family=AF_INET, sin_port=htons(${port}), sin_addr=inet_addr("127.0.0.1")`;

test.skipIf(lacks("bwrap", "strace"))(
  "first start, the index, the page and a task contact the chosen endpoint alone, and look up no name",
  async () => {
    const namespace = "bwrap --dev-bind / / --tmpfs /run --unshare-net --unshare-pid --proc /proc --die-with-parent";
    const { stdout, stderr } = await exec([
      ...namespace.split(" "),
      process.execPath,
      `${import.meta.dir}/air-gap-tour.ts`,
    ]);
    expect(stdout, stderr).not.toBe("");
    const { port, exits, pages, chosen, unchosen, named } = JSON.parse(stdout);
    expect(exits).toEqual(Array(7).fill(0));
    expect(chosen).toEqual([onLoopback(port)]);
    expect([8080, 9931, 11434, 1234, 8000, 30000].map(onLoopback)).toEqual(expect.arrayContaining(unchosen));
    // A look-up would have been seen: this one is.
    expect(named.join()).toContain("htons(53)");
    expect(pages.length).toBeGreaterThan(10);
    for (const page of pages)
      expect(page).toMatchObject({ foreign: [], policy: expect.stringMatching(/^default-src 'none'[^/*]*$/) });
  },
  60_000,
);
