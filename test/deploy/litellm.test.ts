import { expect, test } from "bun:test";
import { call, serveScript } from "../support/model-server.ts";
import { makeProject } from "../support/project.ts";
import { FILES, FIX, freePort, lacks, TASK, tool } from "./tools.ts";

const KEY = "sk-0nly-f0r-th1s-t3st";
const TURNS = 6;

const replica = () =>
  serveScript(({ messages }) => {
    const turn = messages.filter(({ role }) => role === "assistant").length + 1;
    return turn < TURNS ? call("search", { query: `word${turn}` }) : FIX;
  });

test.skipIf(lacks("litellm", "openssl"))(
  "behind LiteLLM, with a private authority, a task stays on one of two replicas, and tasks use both",
  async () => {
    using proxy = makeProject();
    using first = replica();
    using second = replica();
    const config = {
      model_list: [first, second].map(({ url }) => ({
        model_name: "coder",
        litellm_params: { model: "hosted_vllm/scripted", api_base: url },
        model_info: { max_input_tokens: 24_000 },
      })),
      router_settings: { optional_pre_call_checks: ["session_affinity"] },
      general_settings: { master_key: KEY },
    };
    proxy.write("config.yaml", JSON.stringify(config));
    proxy.sh(`openssl req -x509 -newkey rsa:2048 -nodes -keyout key.pem -out ca.pem -subj /CN=loa-test \
      -addext subjectAltName=IP:127.0.0.1`);
    const port = freePort();
    const flags = `--config config.yaml --host 127.0.0.1 --port ${port} --ssl_keyfile_path key.pem --ssl_certfile_path ca.pem`;
    await using litellm = Bun.spawn([tool("litellm"), ...flags.split(" ")], {
      cwd: proxy.root,
      // These keep it from fetching its tables from the internet.
      env: {
        ...proxy.environment(),
        LITELLM_LOCAL_MODEL_COST_MAP: "True",
        LITELLM_LOCAL_ANTHROPIC_BETA_HEADERS: "True",
      },
      stdio: ["ignore", "ignore", Bun.file(`${proxy.root}/log`)],
    });
    while (!proxy.read("log").includes("running on")) {
      expect(litellm.exitCode, proxy.read("log")).toBeNull();
      await Bun.sleep(100);
    }

    const env = {
      LOA_BASE_URL: `https://127.0.0.1:${port}`,
      LOA_CA_FILE: `${proxy.root}/ca.pem`,
      LOA_HEADERS: JSON.stringify({ "x-litellm-api-key": `Bearer ${KEY}` }),
      LOA_AFFINITY_HEADER: "x-litellm-session-id",
    };
    expect((await proxy.loa(["doctor"], { env: { ...env, LOA_CA_FILE: "" } })).stdout).toContain("✗ certificate");
    // LiteLLM picks at random, so twenty tasks all land on one replica twice in a million runs.
    for (let tasks = 0; tasks < 4 || first.requests.length * second.requests.length === 0; tasks++) {
      expect(tasks).toBeLessThan(20);
      using shop = makeProject(FILES);
      const { exit, stdout, stderr } = await shop.loa(["run", "--yes", "--json", ...TASK], { env });
      expect(exit, stdout + stderr).toBe(0);
      expect([first.requests.length % TURNS, second.requests.length % TURNS]).toEqual([0, 0]);
    }
    expect((await proxy.loa(["doctor"], { env })).stdout).toMatch(/LiteLLM.*24,000/s);
  },
  120_000,
);
