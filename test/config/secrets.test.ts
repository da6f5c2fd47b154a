import { expect, test } from "bun:test";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { childEnvironment, isSecretPath } from "../../src/config/secrets.ts";
import { redactor } from "../../src/secrets/mask.ts";
import { freshUser } from "./fresh-user.ts";

const place = freshUser();

test("secret files are told from source and templates", () => {
  const secret = `.env api/.env.local prod.env .loa.json .netrc id_rsa tls/server.key .aws/credentials secrets.yaml
    .env-production .env_local .env~ .secrets .flaskenv terraform.tfvars prod.auto.tfvars.json config/credentials.yml
    secrets.prod.yaml secrets.yml.bak secrets/db_password.txt deploy_ed25519 AuthKey.p8 .s3cfg .bash_history vpn.ovpn
    .ssh/work terraform.tfstate.backup key.properties`;
  const plain = `.env.example .env.local.sample example.env secrets.py src/env.ts .env.d.ts id_rsa.pub .env/lib/a.py
    .env-example .environment terraform.tfvars.example example.tfvars variables.tf credentials.go gradle.properties
    internal/secrets/store.go secrets/Makefile secrets/requirements.txt scan-secrets.yml locales/en/auth.json`;
  expect(secret.split(/\s+/).filter((path) => !isSecretPath(path))).toEqual([]);
  expect(plain.split(/\s+/).filter(isSecretPath)).toEqual([]);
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

const maskOf = () => redactor(place.root, { headers: {} });
/** Made-up letters and digits. Tokens are put together here, so that no scanner takes this file for a leak. */
const noise = (length) => "q7Hd2Lx9Vb4Nm8Kp3Rt6".repeat(10).slice(0, length);

test.each(
  [
    [".env", "PASSWORD=first value\nPASSWORD=second value", "first value"],
    [".env", 'CREDENTIALS={"user":"a","pin":"b-c"}', '{"user":"a","pin":"b-c"}'],
    [".env", "# PASSWORD=retired value", "retired value"],
    [".env", "PASSWORD=`back ticks`", "back ticks"],
    [".env", "PASSWORD=пароль-да", "пароль-да"],
    [".env", "PASSWORD=пароль", String.raw`\u043f\u0430\u0440\u043e\u043b\u044c`],
    [".env", `PASSWORD='a"b\\c d&e'`, String.raw`a\"b\\c d&e`],
    [".env", "PASSWORD='a b/c&d'", "a%20b%2Fc%26d"],
    [".env", "DB=mysql://app:p%40ss-word@db/shop", "p@ss-word"],
    ["secrets.yaml", "db:\n  password: two words\n", "two words"],
    ["secrets.yaml", `salt: |\n  ${noise(20)}\n`, noise(20)],
    ["credentials.json", String.raw`{"password":"a\"quoted\"one"}`, 'a"quoted"one'],
    ["credentials.xml", "<user><password>two words</password></user>", "two words"],
    [".pgpass", "db:5432:shop:app:open-sesame", "open-sesame"],
    ["secrets/db_password", "open-sesame\n", "open-sesame"],
    ["terraform.tfstate", `${" ".repeat(2 ** 20)}{"password": "open-sesame"}`, "open-sesame"],
  ].map(([name, text, value]) => ({ name, text, value })),
)("$value of $name is masked", ({ name, text, value }) => {
  place.write(`deep/down/${name}`, text);
  expect(maskOf()(`(${value})`)).toBe("([redacted])");
});

test("passwords in URLs and well-known tokens are masked with no file that holds them", () => {
  const passwords = [
    ["https://me:", "sunshine", "@example.com/x.git"],
    ["redis://:", "p@ss:w0rd!", "@cache:6379"],
    ["postgres://app:", "ab/cd+ef12==", "@db/shop"],
    ["https://", noise(30), "@example.com/x.git"],
    ["jdbc:mysql://db/shop?user=app&password=", "open-sesame", "&ssl=true"],
    ["https://example.com/?access_token=", noise(20), ""],
    ["aws_secret_access_key = ", noise(40), "\n"],
    ["Authorization: Bearer ", noise(30), ""],
    ["1|-----BEGIN PRIVATE KEY-----\n2|", noise(64), "\n3|-----END PRIVATE KEY-----"],
  ];
  const tokens = [
    `ghp_${noise(36)}`,
    `glpat-${noise(20)}`,
    `xoxb-12-34-${noise(24)}`,
    `sk_live_${noise(24)}`,
    `sk-proj-${noise(48)}`,
    `AKIA${noise(16).toUpperCase()}`,
    `AIza${noise(35)}`,
    `eyJ${noise(17)}.eyJ${noise(30)}.${noise(43)}`,
  ];
  const mask = maskOf();
  for (const [before, secret, after] of [...passwords, ...tokens.map((token) => ['t = "', token, '"'])]) {
    expect(mask(before + secret + after)).toBe(`${before}[redacted]${after}`);
  }
});

test("code that builds URLs, names credentials or holds hashes is left alone", () => {
  place.write(
    "api/.env",
    `TOKEN_URL=https://login.example.com/token\nSORT_KEY=created_at\nAPI_KEY=api_key\nJWT_SECRET=test-secret
     PASSWORD=open_sesame\nTOKEN=local-only-1`,
  );
  place.write("api/.env.example", "TOKEN=local-only-1");
  place.write("k8s/secrets.yaml", "secretName: db-login\nkey: database-url");
  const code = `
    https://login.example.com/token created_at api_key test-secret open_sesame_door local-only-1 db-login database-url
    postgres://user:password@localhost postgres://shopdb:shopdb@db mysql://root:root@db amqp://guest:guest@mq
    postgres://\${user}:\${encodeURIComponent(password)}@db f"//{user}:{quote(password)}@db" x://{user}:{password}@db
    x://%s:%s@%s x://%(user)s:%(password)s@db x://me:$DB_PASSWORD@db x://me:<password>@db x://me:#{password}@db
    'x://'+user+':'+password+'@db' x://me:********@db x://me:YOUR_PASSWORD@db /:\\/\\/[^:]+:[^@]+@/
    http://localhost:5173/@vite/client ssh://git@example.com:22/x https://example.com/?password=\${password}&key=name
    http://localhost:3000?to=me@example.com docker://alpine:3.18.4@sha256:abc
    ghp_${"x".repeat(36)} npm_config_images_library_local_binaries sk-learn-compatible-estimator-for-time-series
    sha512-${noise(86)}== 3eb6572c95e10b448c458069c3f29ff7f8f0a1b2 Bearer authentication_scheme_name
    HEADER = "-----BEGIN PRIVATE KEY-----"; readPrivateKeyFromFile(path)`;
  expect(maskOf()(code)).toBe(code);
});

test("thousands of values and megabytes of awkward output are masked in time", () => {
  const values = Array.from({ length: 5000 }, (_, index) => `${Bun.hash(`${index}`).toString(36)}a1b2c3`);
  place.write("terraform.tfstate", JSON.stringify(values.map((id) => ({ id }))));
  const mask = maskOf();
  const started = performance.now();
  for (const unit of ["a", "://a:", "x://a?b=", "sk-", "eyJ", " ", "diff -u a ", "-----BEGIN PRIVATE KEY-----"]) {
    expect(mask(`${unit.repeat(2 ** 18 / unit.length)} ${values[4321]}`)).toEndWith(" [redacted]");
  }
  expect(performance.now() - started).toBeLessThan(5000);
});

test("a secret file that is made or changed right after a mask is seen by the next one", async () => {
  const mask = maskOf();
  for (let round = 0; round < 60; round++) {
    const password = `hunter-${round}-two`;
    writeFileSync(join(place.root, `.env.${round >> 1}`), `DB_PASSWORD=${password}\n`);
    expect(mask(`it is ${password}`)).toBe("it is [redacted]");
    await Promise.resolve();
  }
});
