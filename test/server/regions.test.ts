import { expect, test } from "bun:test";
import { patch, regionsOf } from "../../src/server/regions.ts";

const page = (title, rows) =>
  regionsOf(
    `<div id="app"><h1>${title}</h1><input id="field"/><br><div id="rows">${rows.map((text, index) => `<p id="row-${index}"><b>${text}</b></p>`).join("")}</div></div>`,
  );
const MANY = Array.from({ length: 500 }, (_, index) => `row ${index}`);

test("an unchanged page sends nothing, and a changed row only itself", () => {
  expect(patch(page("a", MANY), page("a", MANY))).toBe("");
  expect(patch(page("a", MANY), page("a", MANY.with(7, "$& new")))).toBe(
    '<hx-partial hx-target="#row-7" hx-swap="outerMorph"><p id="row-7"><b>$& new</b></p></hx-partial>',
  );
});

test("a row at the end is appended, however long the list is", () => {
  expect(patch(page("a", MANY), page("a", [...MANY, "last"]))).toBe(
    '<hx-partial hx-target="#rows" hx-swap="beforeend"><p id="row-500"><b>last</b></p></hx-partial>',
  );
});

test("a changed parent does not resend its children, and an unknown page gets everything", () => {
  expect(patch(page("a", MANY), page("b", MANY))).not.toContain("row 7");
  expect(patch(undefined, page("b", MANY))).toContain('<p id="row-499"><b>row 499</b></p></div></div>');
});
