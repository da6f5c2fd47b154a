import { expect, test } from "bun:test";
import { childEnvironment, isSecretPath, redactor } from "../../src/config/secrets.ts";
import { freshUser } from "./fresh-user.ts";

const place = freshUser();

test("secret files are told from source and templates", () => {
  const secret = ".env api/.env.local prod.env .loa.json .netrc id_rsa tls/server.key .aws/credentials secrets.yaml";
  const plain = ".env.example .env.local.sample example.env secrets.py src/env.ts .env.d.ts id_rsa.pub .env/lib/a.py";
  expect(secret.split(" ").filter((path) => !isSecretPath(path))).toEqual([]);
  expect(plain.split(" ").filter(isSecretPath)).toEqual([]);
});

test("commands get the environment without its credentials", () => {
  const dropped =
    "LOA_API_KEY LOA_HEADERS GITHUB_TOKEN AWS_SECRET_ACCESS_KEY PGPASSWORD MYSQL_PWD npm_config__authToken";
  const kept = "PATH PWD OLDPWD SSH_AUTH_SOCK TOKENIZERS_PARALLELISM LOA_MAX_TOKENS GIT_CONFIG_KEY_0 GIT_AUTHOR_NAME";
  const env = Object.fromEntries(`${dropped} ${kept}`.split(" ").map((name) => [name, "x"]));
  expect(Object.keys(childEnvironment(env))).toEqual(kept.split(" "));
});

test("known secrets are masked wherever they show", () => {
  const keyLine = "TUlJRXZRSUJBREFOQmdrcWhraUc5dzBCQVFFRkFBU0NCS2N3";
  place.write(
    ".env",
    '\uFEFFexport DB_PASSWORD="p4ss (word)*"\r\nDATABASE_URL=postgres://app:s3cr3t-pw@db/app\r\nSALT=9f8a7b6c5d4e3f2a\r\n',
  );
  place.write(".netrc", "machine box login me password hunter22");
  place.write("server.key", `-----BEGIN KEY-----\n${keyLine}\n-----END KEY-----\n`);
  process.env.DEPLOY_TOKEN = "tok-from-env";
  const redact = redactor(place.root, { api_key: "sk-1234", headers: { "X-Auth": "Bearer abc.def.ghi" } });
  const values = ["p4ss (word)*", "s3cr3t-pw", "9f8a7b6c5d4e3f2a", "hunter22", keyLine, "tok-from-env", "sk-1234"];
  for (const value of [...values, "abc.def.ghi"]) expect(redact(`<${value}>`)).toBe("<[redacted]>");
});

test("ordinary values and published placeholders are left alone", () => {
  const values = ["true", "localhost", "development", "http://localhost:3000/api", "Qwen3-Coder-30B-A3B-Instruct"];
  const lines = values.map((value, index) => `V${index}=${value}`);
  place.write(".env", [...lines, "DB_PASSWORD=postgres", "TOKEN_TTL=3600", "API_KEY=your-key-here"].join("\n"));
  place.write(".env.example", "API_KEY=your-key-here");
  const text = `${values} postgres 3600 ollama your-key-here`;
  expect(redactor(place.root, { api_key: "ollama", headers: {} })(text)).toBe(text);
});
