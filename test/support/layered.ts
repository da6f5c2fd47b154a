/** A project of three modules, two of which use each other. */

const file = (name: string, imported?: string) =>
  `${imported ? `import "${imported}";` : ""}\nexport function ${name}() {}\n`;

export const LAYERED = {
  "src/web/routes.ts": file("route", "./page"),
  "src/web/page.ts": file("draw", "../cart/total"),
  'src/web/[id] "a".ts': file("item"),
  "src/cart/total.ts": file("total", "../store/rows"),
  "src/cart/money.ts": file("cents"),
  "src/cart/tax.ts": file("tax"),
  "src/store/rows.ts": file("rows"),
  "src/store/save.ts": file("save", "../cart/money"),
  "src/store/open.ts": file("open"),
  "test/total.test.ts": file("check", "../src/cart/total"),
};
