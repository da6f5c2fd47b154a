/** A small project and a scripted model that migrates it by a plan, with a rollback and a command to approve. */
import { call, calls, type Responder, say } from "../support/model-server.ts";
import { create, finish, met, patch, promptOf, shell, stepIn } from "../support/replies.ts";

const NAMES = ["carts", "invoices", "orders", "refunds"];
const filler = Array.from({ length: 12 }, (_, index) => `export const FIELD_${index} = "field-${index}";\n`).join("");

const OLD_IMPORT = 'import { toFloat } from "../money/float";';
const OLD_SUM = "  let sum = 0;\n  for (const price of prices) sum += toFloat(price);\n  return sum;\n";
const source = (name: string) =>
  `${OLD_IMPORT}\n\n${filler}\n// What one of the ${name} comes to.\nexport function total(prices: string[]) {\n${OLD_SUM}}\n`;

export const FILES = {
  ...Object.fromEntries(NAMES.map((name) => [`src/api/${name}.ts`, source(name)])),
  "src/money/float.ts": "export function toFloat(price: string) {\n  return Number.parseFloat(price);\n}\n",
  "dev/seed.ts": 'export const price = sample("19.90");\n',
  "docs/guide.md": "# Guide\n\nPrices are floats.\n",
  "scripts/seed.sh": `grep -q 1990 dev/seed.ts || { echo "seed: a price has a decimal point" >&2; exit 1; }
test -f data/prices.csv || { printf "seed: data/prices.csv is missing\\n  wanted by dev/seed.ts:1\\n" >&2; exit 1; }
`,
};

const PLAN = {
  criteria: [
    { text: "Nothing adds floats", check: "! grep -rn 'toFloat(' src/api" },
    { text: "The sample data loads", check: "sh scripts/seed.sh" },
    { text: "The guide explains cents" },
  ],
  steps: [
    { id: "cents", goal: "Write toCents()", check: "grep -qs toCents src/money/cents.ts" },
    {
      id: "totals",
      goal: "Sum totals in cents",
      needs: ["cents"],
      for_each: "src/api/*.ts",
      check: "grep -q toCents {file}",
    },
    { id: "tax", goal: "Round tax", needs: ["cents"], check: "grep -qs roundTax src/money/tax.ts" },
    {
      id: "seed",
      goal: "Convert sample data",
      hypothesis: "Every sample price is a whole number.",
      needs: ["tax"],
      check: "sh scripts/seed.sh",
    },
    { id: "guide", goal: "Explain the change", needs: ["totals", "tax"] },
    { id: "drop", goal: "Drop toFloat()", needs: ["seed"], check: "! grep -q function src/money/float.ts" },
  ],
};

export const MAKE_DATA = "mkdir -p data && echo mug,1990 > data/prices.csv";

export function migration(): Responder {
  const read = (path: string) => call("read_file", { path });
  const scripts = {
    planning: [calls(read("src/money/float.ts"), call("search", { query: "toFloat" })), call("update_plan", PLAN)],
    cents: [
      calls(
        create("src/money/cents.ts", "export const toCents = (price: string) => Math.round(Number(price) * 100);\n"),
        call("remember", { fact: "Amounts are whole cents everywhere.", path: "src/money/float.ts" }),
        finish("Wrote `toCents()`."),
      ),
    ],
    tax: [
      calls(create("src/money/tax.ts", "export const roundTax = Math.round;\n"), finish("Tax rounds **half up**.")),
    ],
    seed: [
      calls(patch("dev/seed.ts", '"19.90"', '"19.9"'), finish()),
      finish(),
      calls(read("dev/seed.ts"), read("src/money/cents.ts"), call("search", { query: "sample" })),
      calls(patch("dev/seed.ts", '"19.90"', "1990"), shell("sh scripts/seed.sh")),
      calls(say("The price list was never generated."), shell(MAKE_DATA)),
      finish("The samples are in cents."),
    ],
    guide: [
      calls(
        patch("docs/guide.md", "floats", "whole cents"),
        create("artifact:upgrade.md", "# Notes\n\n- `toFloat()` is gone.\n"),
        finish("The guide speaks of cents."),
      ),
    ],
    drop: [
      calls(
        read("src/money/float.ts"),
        patch("src/money/float.ts", FILES["src/money/float.ts"], "export {};\n"),
        finish("It is gone."),
      ),
    ],
  };
  return (body) => {
    if (promptOf(body).includes("notes.txt.")) return read("notes.txt");
    if (body.response_format) return met("The guide says that prices are whole cents.");
    const [step = "planning", path = ""] = stepIn(body)?.split(":") ?? [];
    if (step !== "totals") return scripts[step]?.shift() ?? say("Nothing is left to do.");
    return calls(
      patch(path, OLD_IMPORT, 'import { toCents } from "../money/cents";'),
      patch(path, OLD_SUM, "  return prices.reduce((sum, price) => sum + toCents(price), 0);\n"),
      finish(),
    );
  };
}
