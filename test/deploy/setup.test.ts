import { expect, test } from "bun:test";
import fs from "node:fs";
import { makeProject } from "../support/project.ts";
import { exec, inCheckout, lacks } from "./tools.ts";

const SETUP = inCheckout("scripts/setup.sh");
const ARCHIVES = ["loa-linux-amd64.tar.gz", "loa-linux-arm64.tar.gz"];

/** A user with an empty home, in a release folder whose `loa` is a script that prints its version. */
function makeUser() {
  const user = makeProject({ "setup.sh": fs.readFileSync(SETUP) });
  const env = { HOME: user.home, PATH: `${user.root}/fakes:${user.home}/.local/bin:/usr/bin:/bin` };
  const sh = (command, more = {}) => exec(["bash", "-c", command], { cwd: user.root, env: { ...env, ...more } });
  function release(version, body = `echo loa ${version}`) {
    user.write("loa", `#!/bin/sh\n${body}\nexit\n${crypto.getRandomValues(new Uint8Array(60_000)).toBase64()}`);
    user.sh(`source '${inCheckout("scripts/toolchain.sh")}'; stage loa staged
      for name in ${ARCHIVES.join(" ")}; do tar -czf $name -C staged .; done; sha256sum *.tar.gz > SHA256SUMS`);
  }
  release("1");
  const fake = (name, body) => {
    user.write(`fakes/${name}`, `#!/bin/sh\n${body}`);
    user.sh("chmod +x fakes/*");
  };
  return { ...user, sh, release, fake, listing: () => user.sh("cd ~ && find . ! -type d | sort") };
}

const serve = (user, answer = (file) => new Response(file)) =>
  Bun.serve({
    hostname: "127.0.0.1",
    port: 0,
    fetch: ({ url }) => answer(Bun.file(user.root + new URL(url).pathname)),
  });

test("from a release folder it installs, links, upgrades, and uninstalls without a trace", async () => {
  using user = makeUser();
  expect(await user.sh("bash setup.sh")).toMatchObject({ exit: 0, stdout: expect.not.stringContaining("export PATH") });
  expect((await user.sh("loa; loa-sandbox --help")).stdout).toMatch(/^loa 1\nRuns Loa in a container/);
  user.release("2");
  expect((await user.sh("cd / && bash $OLDPWD/setup.sh >/dev/null && loa")).stdout).toBe("loa 2\n");
  expect([(await user.sh("bash setup.sh --uninstall")).exit, user.listing()]).toEqual([0, ""]);
});

test("piped into bash it downloads from its release, and never takes the current folder for one", async () => {
  using user = makeUser();
  using server = serve(user);
  expect(await user.sh("cat setup.sh | bash")).toMatchObject({ exit: 2, stderr: expect.stringContaining("--from") });
  await user.sh(`sed 's|^release_url=|&${server.url}|' setup.sh | bash`);
  expect((await user.sh("loa")).stdout).toBe("loa 1\n");
});

test.skipIf(lacks("dash"))(
  "run by another shell it asks for bash, and it does not claim to remove what is not there",
  async () => {
    using user = makeUser();
    expect(await user.sh("dash setup.sh")).toMatchObject({ exit: 2, stderr: expect.stringContaining("needs bash") });
    expect((await user.sh("bash setup.sh --uninstall")).stdout).toStartWith("Loa is not installed");
  },
);

test("a script that is cut short does nothing", async () => {
  using user = makeUser();
  for (const cut of [2, 7, 30, 3000]) await user.sh(`head -c -${cut} setup.sh | bash -s -- --from .`);
  expect(user.listing()).toBe("");
});

test("it links into ~/bin, leaves another loa alone, and prints the PATH line when that is needed", async () => {
  using user = makeUser();
  const HOME = `${user.home}/Zoë's home`;
  fs.mkdirSync(`${HOME}/bin`, { recursive: true });
  expect((await user.sh("bash setup.sh", { HOME })).stdout).toContain('export PATH="$HOME/.loa/bin:$PATH"');
  fs.writeFileSync(`${HOME}/bin/loa`, "#!/bin/sh\necho other", { mode: 0o755 });
  const env = { HOME, PATH: `${HOME}/bin:/usr/bin:/bin` };
  expect((await user.sh("bash setup.sh", env)).stdout).toMatch(/another file.*export PATH/s);
  expect((await user.sh("ls ~/bin; bash setup.sh --uninstall >/dev/null; ls ~/bin; loa", env)).stdout).toBe(
    "loa\nloa-sandbox\nloa\nother\n",
  );
});

test("it picks the architecture, and reads a SHA256SUMS that came through Windows", async () => {
  using user = makeUser();
  user.fake("uname", "echo Linux aarch64");
  const { exit, stdout } = await user.sh("sed -i 's/  / */; s/$/\\r/' SHA256SUMS; rm *amd64*; bash setup.sh");
  expect([exit, stdout]).toEqual([0, expect.stringContaining("arm64")]);
});

/** With version 1 installed, an upgrade fails with this message and changes nothing. */
async function expectRefusal(message, upgrade) {
  using user = makeUser();
  await user.sh("bash setup.sh");
  const before = user.listing();
  user.release("2");
  expect(await upgrade(user)).toMatchObject({ exit: 2, stderr: expect.stringContaining(message) });
  expect([(await user.sh("loa")).stdout, user.listing()]).toEqual(["loa 1\n", before]);
}

test.each([
  ["a cut archive", "cut short", (user) => user.sh("truncate -s 999 *.tar.gz")],
  ["a wrong checksum", "checksum", (user) => user.sh("sed -i -E 's/^.{8}/00000000/' SHA256SUMS")],
  ["a missing checksum", "does not list", (user) => user.write("SHA256SUMS", "<html>Log in</html>")],
  ["a missing archive", "is missing", (user) => user.sh("rm *.tar.gz")],
  ["another architecture", "Linux riscv64", (user) => user.fake("uname", "echo Linux riscv64")],
  ["musl", "musl", (user) => user.fake("getconf", "exit 1")],
  ["an old glibc", "has glibc 2.12", (user) => user.fake("getconf", "echo glibc 2.12")],
  ["an executable that does not start", "does not start", (user) => user.release("2", "exit 126")],
])("%s is named, and the installed Loa still works", (_, message, spoil) =>
  expectRefusal(message, async (user) => {
    await spoil(user);
    return user.sh("bash setup.sh");
  }),
);

test("a download that breaks off is named, and the installed Loa still works", () =>
  expectRefusal("Could not download all", async (user) => {
    const half = "HTTP/1.1 200 OK\r\nContent-Length: 1000\r\n\r\nhalf";
    using server = Bun.listen({ hostname: "127.0.0.1", port: 0, socket: { data: (socket) => void socket.end(half) } });
    return await user.sh(`bash setup.sh --from http://127.0.0.1:${server.port}`);
  }));

test("an address that is no repository is named", () =>
  expectRefusal("Could not clone", (user) => user.sh("bash setup.sh --git file://$PWD/nothing")));

test.skipIf(lacks("bwrap"))("a full disk is named, and the installed Loa still works", async () => {
  using user = makeUser();
  using server = serve(user);
  const script = `bash setup.sh >/dev/null; head -c 1M /dev/zero > ~/fill 2>/dev/null; truncate -s -20K ~/fill
    bash setup.sh >/dev/null; bash setup.sh --from ${server.url} >/dev/null; loa; ls -A ~/.loa`;
  const { stdout, stderr } = await user.sh('bwrap --dev-bind / / --size 500000 --tmpfs ~ bash -c "$S"', { S: script });
  expect(stderr.match(/disk may be full/g)).toHaveLength(2);
  expect(stdout).toBe("loa 1\nLICENSE.txt\nbin\nsandbox\n");
});

test.skipIf(lacks("shellcheck"))("ShellCheck finds nothing in any script", async () => {
  const { stdout, exit } = await exec(["sh", "-c", "shellcheck -x scripts/*.sh sandbox/loa-*"], {
    cwd: inCheckout(""),
  });
  expect([stdout, exit]).toEqual(["", 0]);
});
