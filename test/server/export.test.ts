import { expect, test } from "bun:test";
import { calls, serveScript } from "../support/model-server.ts";
import { makeProject } from "../support/project.ts";
import { finish, patch, shell } from "../support/replies.ts";

const SECRET = "k3y&<9f8a7b6c5d4e3f2a1b0c";

test("the HTML export is one inert file with the verdicts, the diff and no secret", async () => {
  using shop = makeProject({ "a.py": "x = 1\nkey = 'none'\n", ".env": `API_KEY="${SECRET}"\n` });
  using model = serveScript([
    calls(
      patch("a.py", "x = 1\nkey = 'none'", `x = 2\nkey = '${SECRET}'`),
      shell("echo '<script>alert(1)</script>' > '<img src=x>.txt'"),
      finish(`Set **x**. <script>alert(2)</script> ![](http://example.invalid/p.png) ${SECRET}`),
    ),
  ]);
  expect((await shop.run(model, `Make x 2 with ${SECRET}`, "--check", "grep -q 'x = 2' a.py")).exit).toBe(0);

  expect((await shop.loa(["export", "-o", "../report.html"])).exit).toBe(0);
  const html = shop.read("../report.html");
  expect((await shop.loa(["export", "--format", "html"])).stdout).toBe(html);
  for (const shown of ["Proved", "failed before, passed afterwards", "a.py", "<strong>x</strong>", "record verified"]) {
    expect(html).toContain(shown);
  }
  expect(html).toContain("[redacted]");
  expect(html.replace(/<[^>]*>/g, "")).not.toContain("9f8a7b6c5d4e");
  expect(html).not.toMatch(/<(script|img|link|form)\b/);
});
