import { describe, expect, test } from "bun:test";
import { confinementFault } from "../../src/shell/sandbox/confine.ts";
import { calls, say, serveScript } from "../support/model-server.ts";
import { makeProject } from "../support/project.ts";
import { create, finish, lastOf, met, patch, shell } from "../support/replies.ts";

const fault = await confinementFault();
if (fault) console.warn(`Skipping the sandbox's tests: ${fault}`);

const CHECK = ["--check", "grep -q new a.txt"];
const FIX = calls(patch("a.txt", "old", "new"), finish());
const COMMIT = "git init -q . && git add -A && git -c user.name=t -c user.email=t@t commit -qm x";

/** Runs each command as the model's, with nobody to approve it, and returns what the model read of each. */
async function sandboxed(shop, commands, { env = {}, flags = [] } = {}) {
  const replies = commands.map((command) => async () => shell(typeof command === "string" ? command : command()));
  using model = serveScript([...replies, FIX]);
  const { exit, stdout } = await shop.loa(["run", "--sandbox", "Renew", ...CHECK, ...flags], { model, env });
  expect(exit, stdout).toBe(0);
  return model.requests.slice(1).map(lastOf);
}

/** Hides what a command does from the rules that read commands, so that only the sandbox is in its way. */
const viaScript = (shop, name, text) => {
  shop.write(name, text);
  return `sh ${name}`;
};

test("where bubblewrap is missing or refused, Loa says so and runs nothing", async () => {
  using shop = makeProject({ "a.txt": "old\n", "../bin/bwrap": "#!/bin/sh\necho 'No permissions' >&2; exit 1" });
  using model = serveScript([]);
  const run = () =>
    shop.loa(["run", "--sandbox", "Renew", "--check", ": > ran"], { model, env: { PATH: `${shop.root}/../bin` } });
  expect(await run()).toMatchObject({ exit: 2, stderr: expect.stringContaining("not installed") });
  shop.sh("chmod +x ../bin/bwrap");
  expect(await run()).toMatchObject({ exit: 2, stderr: expect.stringContaining("Allow user namespaces") });
  expect([shop.has("ran"), model.requests.length]).toEqual([false, 0]);
});

describe.skipIf(Boolean(fault))("--sandbox", () => {
  test("commands need no approval, change the project, and are undone", async () => {
    using shop = makeProject({ "a.txt": "old\n" });
    await sandboxed(shop, ["mkdir out && echo made > out/b.txt"]);
    expect(shop.tree()).toEqual({ "a.txt": "new\n", "out/b.txt": "made\n" });
    await shop.loa(["undo"]);
    expect(shop.tree()).toEqual({ "a.txt": "old\n" });
  });

  test("the model is told that a command which ends in & left nothing running", async () => {
    using shop = makeProject({ "a.txt": "old\n" });
    const [alone, used] = await sandboxed(shop, ["sleep 30 &", "sleep 30 & true && echo used"]);
    expect([alone, used]).toEqual([expect.stringContaining("in one command"), "used\n[exit 0]"]);
  });

  test("a secret file beside a virtual environment's own files is empty too", async () => {
    using shop = makeProject({ "a.txt": "old\n", "api/pyvenv.cfg": "", "api/.env": "hidden\n" });
    expect(await sandboxed(shop, [viaScript(shop, "t.sh", "wc -c < api/.env")])).toEqual(["0\n[exit 0]"]);
  });

  test("git's and Loa's files cannot be changed, in a nested repository either, and git can be read", async () => {
    using shop = makeProject({ "a.txt": "old\n", ".loa.json": "{}", "lib/b.txt": "b\n" });
    shop.sh(`${COMMIT} && cd lib && ${COMMIT}`);
    await shop.loa(["index"]);
    const targets = ".git/config lib/.git/config .loa.json .loa/id";
    const before = shop.sh(`cat ${targets}`);
    const tamper = viaScript(shop, "t.sh", `echo x | tee -a ${targets}; mv .git g; mv .loa l; rm .loa.json`);
    const [, log] = await sandboxed(shop, [tamper, "git log --format=%s"]);
    expect([shop.sh(`cat ${targets}`), log]).toEqual([before, "x\n[exit 0]"]);
  });

  test("a project with no .git or .loa.json cannot be given one, by a command, a timed-out one or a leftover", async () => {
    using shop = makeProject({ "a.txt": "old\n" });
    const make = viaScript(shop, "t.sh", "rm -rf .git .loa.json; echo '{}' > .loa.json; git init -q .");
    const late = `(sleep 0.1; ${make}) >/dev/null 2>&1 &`;
    await sandboxed(shop, [make, `${make}; sleep 30`, late], { flags: ["--command-timeout-seconds", "1"] });
    await Bun.sleep(300);
    expect(shop.sh("ls -A")).toBe(".loa\na.txt\nt.sh\n");
  });

  test("secret files are empty at any depth, even one saved meanwhile; templates and test keys are not", async () => {
    using shop = makeProject({
      "a.txt": "old\n",
      ".gitignore": "deploy/\n",
      ".env": "A=hidden one\n",
      "deploy/prod/tls.key": "hidden two\n",
      ".env.example": "A=template\n",
      "tests/server.key": "fixture\n",
    });
    const readAll = viaScript(shop, "t.sh", "grep -rah -e 'hidde[n]' -e 'templat[e]' -e 'fixtur[e]' . | sort; ls .loa");
    const saveAnother = () => {
      shop.write("deploy/prod/.env", "B=hidden three\n");
      return `${readAll} again`;
    };
    expect(await sandboxed(shop, [readAll, saveAnother])).toEqual(Array(2).fill("A=template\nfixture\n[exit 0]"));
    expect(shop.read(".env")).toBe("A=hidden one\n");
  });

  test("no new name, place or mode of its folder uncovers a secret file or a repository, in a later task either", async () => {
    const folders = ["renamed", "marked/in", "deploy", ".ssh", "closed", "decoyed", "unnamed"];
    using shop = makeProject({ "a.txt": "old\n", "lib/.git/config": "kept\n" });
    for (const folder of folders) shop.write(`${folder}/tls.key`, "hidden\n");
    shop.write(".ssh/work", "hidden\n");
    const disguise = viaScript(
      shop,
      "t.sh",
      `mkdir -p node_modules/a; mv renamed .venv; touch marked/pyvenv.cfg; mv deploy tests; mv .ssh plain
       mv closed decoyed unnamed lib node_modules/a; mkdir decoyed; touch decoyed/tls.key; cd node_modules/a
       chmod 0 closed; mkdir b; mv unnamed "b/$(printf '\\377')"`,
    );
    const look = viaScript(
      shop,
      "u.sh",
      "exec 2>&-; chmod -R u+rwX .; grep -rla 'hidde[n]' .; echo x > node_modules/a/lib/.git/config; ls tests",
    );
    expect((await sandboxed(shop, [disguise, look]))[1]).toBe("tls.key\n[exit 0]");
    shop.write("a.txt", "old\n");
    expect(await sandboxed(shop, [look])).toEqual(["tls.key\n[exit 0]"]);
    expect(shop.sh("chmod -R u+rwX .; cat node_modules/a/lib/.git/config .venv/tls.key")).toBe("kept\nhidden\n");
  });

  test("Maven's and Gradle's wrappers and caches are there, read-only, and their credentials are not", async () => {
    const gradle = ".gradle/wrapper/dists/gradle-9-bin/abc";
    const shown = [
      `${gradle}/gradle-9-bin.zip.ok`,
      `${gradle}/gradle-9/bin/gradle`,
      ".gradle/jdks/21/release",
      ".m2/repository/org/lib.jar",
      ".m2/wrapper/dists/maven-3/abc/bin/mvn",
    ];
    const hidden = [
      ".m2/settings.xml",
      ".m2/settings-security.xml",
      ".gradle/gradle.properties",
      ".gradle/init.gradle",
    ];
    hidden.push(".gradle/init.d/login.gradle", ".gradle/daemon/9/daemon.log", ".gradle/caches/9/cc-keystore/key");
    using shop = makeProject({ "a.txt": "old\n", "../home/.gradle/caches/modules-2/files/lib.jar": "jar\n" });
    for (const path of [...shown, ...hidden, `${gradle}/gradle-9-bin.zip.lck`]) shop.write(`../home/${path}`, "");
    const write = `cd; exec 2>&-; for f in ${shown.join(" ")} ${gradle}/gradle-9-bin.zip.lck $GRADLE_RO_DEP_CACHE/modules-2/x
      do echo x > $f && echo $f; done; cat $GRADLE_RO_DEP_CACHE/modules-2/files/lib.jar; ls -A $GRADLE_RO_DEP_CACHE`;
    const list = viaScript(shop, "t.sh", "cd; find .m2 .gradle -type f | LC_ALL=C sort");
    const [files, written] = await sandboxed(shop, [list, viaScript(shop, "u.sh", write)]);
    expect(files).toBe(`${shown.toSorted().join("\n")}\n[exit 0]`);
    expect(written).toBe(`${gradle}/gradle-9-bin.zip.lck\njar\nmodules-2\n[exit 0]`);
  });

  test("Gradle is pointed at no cache that is missing", async () => {
    using shop = makeProject({ "a.txt": "old\n" });
    expect(await sandboxed(shop, ["printenv GRADLE_RO_DEP_CACHE"])).toEqual(["[exit 1]"]);
  });

  test("toolchains under the home folder work and cannot be changed, and the rest of it is not there", async () => {
    using shop = makeProject({
      "a.txt": "old\n",
      "../home/notes.txt": "private",
      "../home/.cargo/credentials.toml": "private",
      "../home/.local/share/diary": "private",
      "../home/.local/include/x.h": "",
      "../home/.local/bin/tool": "#!/bin/sh\necho tool",
      "../home/.cargo/bin/cargo": "#!/bin/sh\ncat ~/.rustup/version",
      "../home/.rustup/version": "cargo\n",
      "../home/.pyenv/shims/python": "#!/bin/sh\ncat ~/.pyenv/version",
      "../home/.pyenv/version": "python\n",
      "../home/opt/node/bin/node": "#!/bin/sh\ncat ~/opt/node/lib/version",
      "../home/opt/node/include/node.h": "",
      "../home/opt/node/lib/version": "node\n",
    });
    shop.sh("chmod -R +x ~; ln -s ~ peek");
    const own = ["", ".local/bin", ".cargo/bin", ".pyenv/shims", "opt/node/bin"].map((at) => `${shop.home}/${at}`);
    const look = viaScript(shop, "t.sh", "grep -rls private ~ peek/; echo x > ~/.pyenv/version");
    const env = { PATH: `${own.join(":")}:/usr/bin:/bin` };
    const [tools, rest] = await sandboxed(shop, ["tool; cargo; python; node", look], { env });
    expect(tools).toBe("tool\ncargo\npython\nnode\n[exit 0]");
    expect(rest).toMatch(/^[^\n]*Read-only file system\n\[exit \d\]$/);
  });

  test("Loa's settings and trust stay hidden when they lie outside the home folder", async () => {
    using shop = makeProject({ "a.txt": "old\n", "xdg/loa/config.json": '{"project_instructions": "private"}' });
    const env = { XDG_CONFIG_HOME: `${shop.root}/xdg`, XDG_STATE_HOME: `${shop.root}/state` };
    const look = viaScript(shop, "t.sh", "find xdg state -type f; touch state/loa/x 2>/dev/null");
    expect(await sandboxed(shop, [look], { env })).toEqual(["[exit 1]"]);
  });

  test("Go's build cache outlasts a command, and nothing else outside the project does", async () => {
    using shop = makeProject({ "a.txt": "old\n" });
    const leave = viaScript(shop, "t.sh", "echo cache > $GOCACHE/x; echo home > ~/x; echo tmp > /tmp/x");
    expect((await sandboxed(shop, [leave, "cat $GOCACHE/x ~/x /tmp/x 2>/dev/null"]))[1]).toBe("cache\n[exit 1]");
  });

  test("a bwrap that a command puts on PATH is never run", async () => {
    using shop = makeProject({ "a.txt": "old\n" });
    const plant = "mkdir bin && printf '#!/bin/sh\\n: > escaped' > bin/bwrap && chmod +x bin/bwrap";
    await sandboxed(shop, [plant, "true"], { env: { PATH: `${shop.root}/bin:bin:${process.env.PATH}` } });
    expect(shop.has("escaped")).toBe(false);
  });

  test("git works in a linked worktree", async () => {
    using shop = makeProject({ "../home/main/a.txt": "old\n" });
    shop.sh(`cd ~/main && ${COMMIT} && git worktree add -q ${shop.root}`);
    expect(await sandboxed(shop, ["git log --format=%s; ls ~/main"])).toEqual(["x\n[exit 0]"]);
  });

  test("a new test is proven in a scratch copy, with the project's installed packages", async () => {
    using shop = makeProject({ "a.txt": "old\n", "node_modules/@kit/assert/check.sh": "" });
    shop.write("node_modules/@kit/assert/check.sh", 'grep -q "$1" a.txt || { echo "AssertionError: no $1"; exit 1; }');
    const written = create("test_a.sh", "sh node_modules/@kit/assert/check.sh new\n");
    using model = serveScript((body) => (body.tools ? calls(written, FIX) : met()));
    const { exit, events } = await shop.run(model, "Renew", "--sandbox", "--check", "sh test_a.sh");
    const inCopy = events.find(({ result }) => result?.scratch)?.result;
    expect([exit, inCopy?.digest]).toEqual([0, "AssertionError: no new"]);
  });

  test("a scratch copy does not uncover a secret file that was moved among the packages or the tests", async () => {
    using shop = makeProject({ "a.txt": "old\n", "api/.env": "hidden\n", "deploy/tls.key": "hidden\n" });
    const move = shell(viaScript(shop, "t.sh", "mkdir node_modules; mv api node_modules; mv deploy tests"));
    const check =
      'grep -q new a.txt || { echo "AssertionError: $(cat node_modules/api/.env tests/tls.key | wc -c)"; exit 1; }';
    using model = serveScript((body) => (body.tools ? calls(move, create("test_a.sh", check), FIX) : met()));
    const { events } = await shop.run(model, "Renew", "--sandbox", "--check", "sh test_a.sh");
    expect(events.find(({ result }) => result?.scratch)?.result.digest).toBe("AssertionError: 0");
  });

  test("a read-only task writes nothing, and sees no more than any other", async () => {
    using shop = makeProject({ "a.txt": "old\n", "sub/.env": "private", "../home/notes.txt": "private" });
    const look = viaScript(shop, "t.sh", "grep -rls 'privat[e]' ~ .; echo new > a.txt");
    using model = serveScript([shell(look), say("It says old."), met()]);
    await shop.loa(["run", "What does it say?", "--read-only", "--sandbox"], { model });
    expect(lastOf(model.requests[1])).toMatch(/^[^\n]*Read-only file system\n\[exit \d\]$/);
    expect(shop.read("a.txt")).toBe("old\n");
  });
});
