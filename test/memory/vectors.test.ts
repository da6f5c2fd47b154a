import { Database } from "bun:sqlite";
import { describe, expect, test } from "bun:test";
import { join } from "node:path";
import { MODEL } from "../../wasm/model.ts";
import { makeMemory, padding, SHOP } from "../support/memory.ts";

/** Shares no word with `send_receipt`. */
const BY_MEANING = "notifying buyers about purchases";

/** An embedding server whose vectors put the query above and the mail module together. */
function serveEmbeddings() {
  const state = { width: 8, shift: 0, down: false, delayMs: 0, refuses: /$^/, texts: [], keys: new Set() };
  const server = Bun.serve({
    hostname: "127.0.0.1",
    port: 0,
    async fetch(request) {
      const { input } = await request.json();
      state.keys.add(request.headers.get("authorization"));
      await Bun.sleep(state.delayMs);
      if (state.down) return Response.json({ error: "out of order" }, { status: 500 });
      if (input.some((text) => state.refuses.test(text))) return Response.json({ error: "bad text" }, { status: 400 });
      state.texts.push(...input);
      const vector = (text) =>
        Array.from({ length: state.width }, (_, i) => Number(i === state.shift + Number(/buyers|mail/.test(text))));
      return Response.json({ data: input.map((text, index) => ({ index, embedding: vector(text) })).reverse() });
    },
  });
  const settings = { embedding_model: "m", embedding_base_url: `${server.url}v1` };
  return Object.assign(state, { settings, [Symbol.dispose]: () => void server.stop(true) });
}

describe("a local model", () => {
  test.each(["builtin", join(import.meta.dir, "../..", MODEL.folder)])(
    "finds code by meaning: %#",
    async (embedding_model) => {
      using shop = makeMemory(SHOP, { embedding_model });
      expect(await shop.paths(BY_MEANING)).toEqual([]);
      expect((await shop.memory.index()).faults).toEqual([]);
      expect((await shop.paths(BY_MEANING))[0]).toBe("shop/mail.py");
    },
  );

  test("that is missing or broken leaves search by words", async () => {
    using shop = makeMemory(
      { ...SHOP, "m/model.onnx": "junk", "m/tokenizer.json": "{}" },
      { embedding_model: "a.gguf" },
    );
    expect((await shop.memory.index()).faults[0]).toContain("set embedding_base_url");
    shop.reopen({ embedding_model: "m" });
    expect((await shop.memory.index()).faults[0]).toContain("Search by meaning is off");
    expect((await shop.paths("hashing passwords"))[0]).toBe("shop/login.py");
  });
});

describe("an embedding server", () => {
  test("is asked only about what is new, and never gets the chat server's key", async () => {
    using server = serveEmbeddings();
    using shop = makeMemory(SHOP, { ...server.settings, base_url: "http://chat.invalid/v1", api_key: "k" });
    await shop.memory.index();
    server.texts = [];
    shop.write("shop/tax.py", `${SHOP["shop/tax.py"].replace("0.2", "0.3")}\nclass Duty:\n    """Customs."""\n`);
    await shop.memory.index();
    expect(server.texts.filter((text) => text !== "read a file")).toEqual([
      expect.stringContaining("duty"),
      expect.stringContaining("customs"),
    ]);
    expect([...server.keys]).toEqual([null]);
  });

  test("is not asked by a task on a small project", async () => {
    using server = serveEmbeddings();
    using shop = makeMemory(SHOP, server.settings);
    await shop.memory.index();
    server.texts = [];
    shop.reopen();
    shop.memory.start();
    await shop.memory.likelyCode({ query: "Round the tax down", maxChars: 4000 });
    expect(server.texts).toEqual([]);
  });

  test("that refuses one text loses only that one", async () => {
    using server = serveEmbeddings();
    using shop = makeMemory(SHOP, server.settings);
    server.refuses = /derive/;
    const partial = await shop.memory.index();
    expect(partial.faults).toEqual([expect.stringMatching(/refused 1 of.*bad text/)]);
    expect((await shop.paths(BY_MEANING))[0]).toBe("shop/mail.py");
    server.refuses = /$^/;
    shop.reopen();
    expect((await shop.memory.index()).vectors).toBe(partial.vectors + 1);
  });

  test("that goes down is reported, and finished work is kept", async () => {
    using server = serveEmbeddings();
    using shop = makeMemory(SHOP, server.settings);
    const { vectors } = await shop.memory.index();
    server.down = true;
    shop.write("more.py", padding(5));
    expect(await shop.memory.index()).toMatchObject({ vectors, complete: false });
    expect(await shop.text("hashing passwords")).toMatch(/^shop\/login.py.*out of order/s);
  });

  test("that is slow does not hold up a search", async () => {
    using server = serveEmbeddings();
    using shop = makeMemory(SHOP, server.settings);
    await shop.memory.index();
    server.delayMs = 20_000;
    expect(await shop.text("hashing passwords")).toMatch(/^shop\/login.py.*took over/s);
  });

  test.each([{ width: 12 }, { shift: 1 }])(
    "that swaps its model under one name gets new vectors: %j",
    async (change) => {
      using server = serveEmbeddings();
      using shop = makeMemory({ ...SHOP, "more.py": padding(60) }, server.settings);
      const { vectors } = await shop.memory.index();
      Object.assign(server, change);
      expect(await shop.paths(BY_MEANING)).toEqual([]);
      expect((await shop.memory.index()).vectors).toBe(vectors);
      expect((await shop.paths(BY_MEANING))[0]).toBe("shop/mail.py");
    },
  );
});

test("an index of an older format is rebuilt, and keeps its vectors", async () => {
  using server = serveEmbeddings();
  server.width = 3000; // So that they fill several pages of the file.
  using shop = makeMemory(SHOP, server.settings);
  await shop.memory.index();
  shop.reopen();
  {
    using db = new Database(shop.indexFile);
    db.run("drop table headers; pragma user_version = 2");
  }
  server.texts.length = 0;
  expect((await shop.paths(BY_MEANING))[0]).toBe("shop/mail.py");
  expect(new Set(server.texts)).toEqual(new Set(["read a file", BY_MEANING]));
});
