import { expect, test } from "bun:test";
import { calls } from "../support/model-server.ts";
import { LOA, makeProject } from "../support/project.ts";
import { create, finish, patch, shell } from "../support/replies.ts";
import { makeRepository, numbered, work, worker } from "./repository.ts";

const LISTING = `find . \\( -name .git -o -name .loa \\) -prune -o ! -type d -printf '%y %m %p %l ' -type f -exec cksum {} \\; | tr ' ' '\\n' | sort`;

test("the patch rebuilds every byte, mode, link and name, whatever git is configured to do", async () => {
  const script = String.raw`
    printf 'one\r\nTWO\r\n' > crlf.txt; printf 'caf\xe9s' > latin.txt; printf '\xff\xfeb\0\n\0' > wide.txt
    head -c 3000 /dev/urandom > image.bin; chmod +x tool.sh; ln -sfn latin.txt link; : > empty
    unlink gone.txt; unlink was-file; mkdir was-file; echo in > was-file/inner; unlink turns; ln -s tool.sh turns
    echo x > $'odd "na\\me"\t\n更新.txt'; echo y > '-a b '`;
  using shop = makeRepository(
    {
      "crlf.txt": "one\r\ntwo\r\n",
      "latin.txt": Buffer.from("caf\xe9", "latin1"),
      "wide.txt": Buffer.from("\xff\xfea\0\n\0", "latin1"),
      "image.bin": new Uint8Array([0, 1, 2]),
      ...Object.fromEntries(["tool.sh", "gone.txt", "was-file", "turns"].map((name) => [name, `${name}\n`])),
      "change.sh": script,
    },
    "ln -s crlf.txt link; git config --global diff.noprefix true; git config --global color.ui always",
  );
  await work(shop, [shell("bash change.sh")]);
  expect(shop.read("crlf.txt")).toContain("TWO");
  expect(shop.sh(`git clone -q . ../copy; ${LOA} diff | git -C ../copy apply && cd ../copy && ${LISTING}`)).toBe(
    shop.sh(LISTING),
  );
});

test("it holds none of a person's edits, before, between or after, and no by-product; git need not know the folder", async () => {
  using shop = makeProject({ "a.txt": numbered(9) });
  const person = (line) => shop.write("a.txt", shop.read("a.txt").replace(`line ${line}`, "mine"));
  person(1);
  const found = shop.read("a.txt");
  using model = worker(patch("a.txt", "line 3", "three"), () => {
    person(4);
    return calls(patch("a.txt", "line 5", "five"), finish());
  });
  await shop.run(model, "Spell them", "--check", "echo ran > check.log; grep -q five a.txt");
  person(6);
  const { stdout, exit } = await shop.loa(["diff"]);
  expect([exit, stdout.match(/^[+-]\w.*/gm)]).toEqual([0, ["-line 3", "+three", "-line 5", "+five"]]);
  shop.write("a.txt", found);
  shop.sh(`${LOA} diff | git apply`);
  expect(shop.read("a.txt")).toBe(found.replace("line 3", "three").replace("line 5", "five"));
});

test("a file that cannot be told apart is named and left out", async () => {
  using shop = makeProject({ "a.txt": "old\n" });
  using model = worker(calls(patch("a.txt", "old", "new"), create("b.txt", "b\n")), () => {
    shop.write("a.txt", "mine\n");
    return calls(patch("a.txt", "mine", "ours"), finish());
  });
  await shop.run(model, "Change it");
  const { stdout, stderr, exit } = await shop.loa(["diff"]);
  expect([exit, stdout.match(/^diff .*/gm)]).toEqual([1, ["diff --git a/b.txt b/b.txt"]]);
  expect(stderr).toMatch(/same lines.*a\.txt/);
});

test("in a folder of a repository, paths start from its top", async () => {
  using shop = makeRepository({ "web/a.txt": "old\n" });
  await work(shop, [patch("a.txt", "old", "new")], "-C", "web");
  shop.sh(`git checkout -q . && cd web && ${LOA} diff | git apply`);
  expect(shop.read("web/a.txt")).toBe("new\n");
  await shop.loa(["commit", "-C", "web"]);
  expect(shop.sh("git show HEAD:web/a.txt; git status --porcelain")).toBe("new\n");
});
