/**
 * Plays `docker compose … run` where there is no Docker engine. The real Compose reads the file and the flags, and
 * bubblewrap makes a container of the shape that they describe, with this machine's /usr for an image.
 * The network stays the host's. What was asked for is written to $STAND_IN_RECORD; with $STAND_IN_DRY, that is all.
 */
import { parseArgs } from "node:util";

const { STAND_IN_COMPOSE: compose, STAND_IN_RECORD: record, ...env } = process.env;
const args = process.argv.slice(3);
if (args[0] === "version") process.exit(0);

function ask(...words) {
  const { success, stdout } = Bun.spawnSync([compose, ...words], { stderr: "inherit" });
  return success ? stdout.toString() : process.exit(125);
}

const [run, name] = [args.indexOf("run"), args.indexOf("loa")];
ask(...args.slice(0, name), "--help");
const service = JSON.parse(ask(...args.slice(0, run), "config", "--format", "json")).services.loa;
const many = { type: "string", multiple: true, default: [] };
const { values: flags } = parseArgs({
  args: args.slice(run + 1, name),
  options: { env: many, volume: many },
  strict: false,
});
const command = args.slice(name + 1);
await Bun.write(record, JSON.stringify({ service, flags, command }));
if (env.STAND_IN_DRY) process.exit(0);

const extra = flags.volume
  .map((volume) => volume.split(":"))
  .map(([source, target, mode]) => ({ source, target, read_only: mode === "ro" }));
const [uid, gid] = service.user.split(":");
const shape = [
  ...["--unshare-user", "--unshare-pid", "--die-with-parent", "--uid", uid, "--gid", gid],
  ...service.cap_drop.flatMap((capability) => ["--cap-drop", capability]),
  ...["/usr", "/bin", "/lib", "/lib64"].flatMap((path) => ["--ro-bind-try", path, path]),
  ...["--dev", "/dev", "--proc", "/proc", "--tmpfs", "/tmp", "--chdir", service.working_dir],
  ...[...service.volumes, ...extra].flatMap(({ source, target, read_only }) => [
    read_only ? "--ro-bind" : "--bind",
    source,
    target,
  ]),
];
process.execve(Bun.which("bwrap"), ["bwrap", ...shape, ...service.entrypoint, ...command], {
  PATH: "/usr/bin:/bin",
  ...service.environment,
  ...Object.fromEntries(flags.env.map((key) => [key, env[key]])),
});
