import { userInfo } from "node:os";
import { UserError } from "../../base/user-error.ts";
import { serve } from "../../server/serve.tsx";
import { PAGE_FLAGS } from "../arguments.ts";
import { defineCommand, whenSignalled } from "../command.ts";
import { print, warn } from "../terminal/output.ts";

const LOOPBACK = "127.0.0.1";
const PORT = 7171;

export const serveCommand = defineCommand({
  usage: "[DIR] [--addr HOST:PORT]",
  args: { most: 1 },
  flags: PAGE_FLAGS,
  help: `Tasks run in this process: closing the browser changes nothing, and Ctrl-C stops the one in hand.

Examples:
  loa
  loa ~/shop --addr 127.0.0.1:8000`,
  async run({ root, overrides, flags }) {
    const { hostname, port } = addressOf(flags.addr ?? `${LOOPBACK}:${PORT}`);
    const page = serve(root, overrides, hostname, port);
    const host = hostname === "0.0.0.0" || hostname === "::" ? LOOPBACK : bracketed(hostname);
    print(`Loa serves ${root} at\n\n  http://${host}:${page.port}/?token=${page.token}\n`);
    const [, , sshHost, sshPort] = process.env.SSH_CONNECTION?.split(" ") ?? [];
    if (sshHost) {
      const via = `${sshPort === "22" ? "" : `-p ${sshPort} `}${userInfo().username}@${sshHost}`;
      print(`To reach it from your own machine, run there:\n\n  ssh -N -L ${page.port}:${host}:${page.port} ${via}\n`);
    }
    if (!/^(127\.|::1$|localhost$)/.test(hostname)) {
      warn("Others can reach this address, and plain HTTP shows the token on the way. An SSH tunnel is safer.");
    }

    await whenSignalled();
    await page.close();
  },
});

const bracketed = (host: string) => (host.includes(":") ? `[${host}]` : host);

/** With no host, as in `:8080`, the page stays on loopback. */
function addressOf(given: string): { hostname: string; port: number } {
  const [, host, port] = given.match(/^(?:(\[[\da-f:.]+\]|[\w.-]*):)?(\d{1,5})$/i) ?? [];
  if (port && Number(port) < 2 ** 16)
    return { hostname: host?.replace(/^\[|\]$/g, "") || LOOPBACK, port: Number(port) };
  throw new UserError(`--addr takes HOST:PORT, as in --addr ${LOOPBACK}:${PORT + 1}, not "${given}".`);
}
