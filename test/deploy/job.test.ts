import { describe, expect, test } from "bun:test";
import fs from "node:fs";
import { calls, serveScript } from "../support/model-server.ts";
import { LOA, makeProject, until } from "../support/project.ts";
import { create, finish, stepIn } from "../support/replies.ts";
import { COMMIT, exec, FILES, FIX, inCheckout, lacks, tool } from "./tools.ts";

const MANIFEST = inCheckout("sandbox/job.yaml");
const job = Bun.YAML.parse(fs.readFileSync(MANIFEST, "utf8")).find(({ kind }) => kind === "Job");
const pod = job.spec.template.spec;

const PLAN = `goal: Add the tax, and note it
steps:
  - { id: tax, goal: Add the tax, check: "grep -q 'price + tax' prices.py" }
  - { id: note, needs: [tax], goal: Write NEWS, check: "touch by-product; test -s NEWS" }
`;
const solve = (body) => (stepIn(body) === "note" ? calls(create("NEWS", "Tax.\n"), finish()) : FIX);

/** Two repositories, and a stand-in for the kubelet, which gives each container what the manifest asks for. */
function makeCluster() {
  const cluster = makeProject({ "volumes/batch/plan.yaml": PLAN });
  for (const name of ["a", "b"]) {
    for (const [path, text] of Object.entries(FILES)) cluster.write(`${name}/${path}`, `# ${name}\n${text}`);
    cluster.sh(`cd ${name} && ${COMMIT} && git branch stable`);
  }
  cluster.write("volumes/batch/repositories.txt", "\ufeff# Ours\r\nfile:///src/a\r\n\r\nfile:///src/b stable");

  function start({ command, env, volumeMounts }, index, model) {
    const fields = { JOB_NAME: job.metadata.name, JOB_COMPLETION_INDEX: String(index) };
    const mounts = volumeMounts.flatMap(({ name, mountPath, readOnly, subPathExpr = "" }) => {
      const source = `${cluster.root}/volumes/${name}/${subPathExpr.replace(/\$\((\w+)\)/g, (_, key) => fields[key])}`;
      fs.mkdirSync(source, { recursive: true });
      return [readOnly ? "--ro-bind" : "--bind", source, mountPath];
    });
    const { runAsUser, runAsGroup } = pod.securityContext;
    const image = [
      ...["/usr", "/bin", "/lib", "/lib64", "/etc"].flatMap((path) => ["--ro-bind-try", path, path]),
      ...["--tmpfs", "/usr/local/bin", "--ro-bind", LOA, "/usr/local/bin/loa"],
      ...["--ro-bind", inCheckout("sandbox/loa-job"), "/usr/local/bin/loa-job", "--ro-bind", cluster.root, "/src"],
    ];
    const process = `--unshare-user --unshare-pid --as-pid-1 --die-with-parent --uid ${runAsUser} --gid ${runAsGroup}`;
    const argv = [...process.split(" "), "--dev", "/dev", "--proc", "/proc", ...image, ...mounts, "--remount-ro", "/"];
    return Bun.spawn([tool("bwrap"), ...argv, ...command], {
      env: {
        PATH: "/usr/local/bin:/usr/bin:/bin",
        LOA_BASE_URL: model.url,
        ...Object.fromEntries(env.map(({ name, value }) => [name, value ?? fields[name]])),
      },
      stderr: "pipe",
    });
  }

  async function runPod(index, model, onStart = (_container) => {}) {
    const clone = start(pod.initContainers[0], index, model);
    const last = (await clone.exited) === 0 ? start(pod.containers[0], index, model) : clone;
    const [exit, log, errors] = await Promise.all([last.exited, last.stdout.text(), last.stderr.text(), onStart(last)]);
    return { exit, log, errors };
  }
  const results = (index) => `volumes/data/${job.metadata.name}/${index}/results`;
  return { ...cluster, runPod, results };
}

test.skipIf(lacks("kubernetes-validate"))("the manifest fits Kubernetes' schema", async () => {
  const { exit, stdout } = await exec([tool("kubernetes-validate"), "--strict", MANIFEST]);
  expect([exit, stdout.match(/passed/g)?.length]).toEqual([0, 2]);
});

describe.skipIf(lacks("bwrap", "git"))("a pod", () => {
  test("leaves a patch that applies to its own repository, and the audit export", async () => {
    using cluster = makeCluster();
    using model = serveScript(solve);
    for (const [index, name] of ["a", "b"].entries()) {
      expect(await cluster.runPod(index, model)).toMatchObject({ exit: 0, log: expect.stringContaining('"result"') });
      const results = cluster.results(index);
      expect(cluster.sh(`cd ${name} && git apply ../${results}/changes.patch; git status -s`)).toBe(
        " M prices.py\n?? NEWS\n",
      );
      expect(JSON.parse(cluster.read(`${results}/result.json`)).status).toBe("done");
      expect(cluster.read(`${results}/audit.jsonl`)).toContain("task_started");
    }
    expect((await cluster.runPod(1, model)).exit).toBe(0);
    expect(model.requests).toHaveLength(4);
  });

  test.each(["SIGTERM", "SIGKILL"])(
    "evicted by %s is followed by one that repeats no finished step",
    async (signal) => {
      using cluster = makeCluster();
      using model = serveScript([solve, { breaks: "hang" }, solve]);
      const evicted = await cluster.runPod(0, model, async ({ pid }) => {
        await until(() => model.requests.length === 2);
        process.kill(Number(fs.readFileSync(`/proc/${pid}/task/${pid}/children`, "utf8")), signal);
      });
      expect(evicted.exit).toBe(signal === "SIGTERM" ? 143 : 137);
      expect((await cluster.runPod(0, model)).exit).toBe(0);
      expect(model.requests.map(stepIn)).toEqual(["tax", "note", "note"]);
      expect(cluster.read(`${cluster.results(0)}/changes.patch`)).toMatch(/\+Tax\..*\+ +return price \+ tax/s);
    },
  );

  test("is tried again only if that can help", async () => {
    using cluster = makeCluster();
    const final = job.spec.podFailurePolicy.rules.find(({ action }) => action === "FailIndex").onExitCodes.values;
    using idle = serveScript(() => finish());
    expect(final).toContain((await cluster.runPod(0, idle)).exit);
    expect(JSON.parse(cluster.read(`${cluster.results(0)}/result.json`)).status).toBe("not_done");
    expect(await cluster.runPod(2, idle)).toMatchObject({
      exit: final[0],
      errors: expect.stringContaining("no entry"),
    });
    idle.stop();
    expect((await cluster.runPod(1, idle)).exit).toBe(2);
    cluster.write("volumes/batch/repositories.txt", "file:///src/b\n");
    expect((await cluster.runPod(0, idle)).errors).toContain("another repository");
  });
});
