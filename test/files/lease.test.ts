import { expect, test } from "bun:test";
import { isRefused, leaseHolder, tryLease } from "../../src/files/lease.ts";
import { firstOutput, isAlive, makeProject, source, startScript } from "./project.ts";

const script = (p, body) =>
  `const { tryLease, leaseHolder } = await import(${source("files/lease.ts")}), store = ${JSON.stringify(p.store)}; ${body}`;

test("a second taker is told who holds the lease, in this process and in another", async () => {
  using p = makeProject();
  expect(leaseHolder(p.store)).toBeUndefined();
  {
    using _lease = tryLease(p.store, "task 1");
    expect(tryLease(p.store, "task 2")).toEqual({ heldBy: "task 1" });
    expect(leaseHolder(p.store)).toBe("task 1");
    const other = startScript(script(p, `console.log(tryLease(store, "task 3").heldBy)`));
    expect(await other.stdout.text()).toBe("task 1\n");
  }
  expect(leaseHolder(p.store)).toBeUndefined();
  using next = tryLease(p.store, "task 2");
  expect(isRefused(next)).toBe(false);
});

test("the lease ends with a killed holder, though its child lives on", async () => {
  using p = makeProject();
  const hold = `tryLease(store, "doomed"); Bun.gc(true); console.log(Bun.spawn(["sleep", "20"]).pid)`;
  const holder = startScript(script(p, hold));
  const child = Number(await firstOutput(holder));
  expect(leaseHolder(p.store)).toBe("doomed");
  holder.kill("SIGKILL");
  await holder.exited;
  expect(isAlive(child)).toBe(true);
  expect(leaseHolder(p.store)).toBeUndefined();
  process.kill(child);
});

test("asking who holds it never makes a taker fail", async () => {
  using p = makeProject();
  await using asker = startScript(script(p, `console.log("asking"); for (;;) leaseHolder(store)`));
  await firstOutput(asker);
  for (let i = 0; i < 200; i++) {
    const lease = tryLease(p.store, "task");
    expect(isRefused(lease)).toBe(false);
    lease[Symbol.dispose]();
  }
}, 20_000);
