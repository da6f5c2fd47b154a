import { raw } from "hono/html";
import { type Child, createContext, useContext } from "hono/jsx";
import { markdownParser, type Token } from "../../src/engine/citations/markdown.ts";
import { keyOf, type Mention, mentionsIn } from "../../src/engine/citations/mentions.ts";
import type { FileDiff } from "../../src/files/diff.ts";
import { isDocument } from "../../src/task/citations.ts";
import { linkIn, type ShownTask } from "../task/shown.ts";

/** The task whose checked citations become links. An export has none. */
export const Citing = createContext<ShownTask | undefined>(undefined);

let markdown: ReturnType<typeof markdownParser> | undefined;

function Rendered({ text, isReport }: { text: string; isReport?: boolean }) {
  markdown ??= markdownParser();
  const shown = useContext(Citing);
  const blocks = markdown.parse(text, {});
  for (const token of blocks.flatMap((block) => [block, ...(block.children ?? [])])) fitThePage(token);
  if (shown?.task.citations.size) {
    const paths = [...shown.task.citations.values()].map(({ path }) => path);
    for (const block of blocks) block.children &&= withLinks(block.children, shown, paths);
  }
  // A report's lines may be wrapped by hand, but a summary has a line for each step.
  const html = markdown.renderer.render(blocks, { ...markdown.options, breaks: !isReport }, {});
  return <div class={isReport ? "markdown report" : "markdown"}>{raw(html)}</div>;
}

export const Markdown = ({ text }: { text: string }) => <Rendered text={text} />;

export const Report = ({ text }: { text: string }) => <Rendered text={text} isReport />;

const MAX_RENDERED_CHARS = 200_000;

/** A file's diff. Above that of a new Markdown file stands the file as it reads. */
export function WithReport({ diff: { path, before, after }, children }: { diff: FileDiff; children: Child }) {
  const isNewReport = isDocument(path) && before === null && after && after.length <= MAX_RENDERED_CHARS;
  return (
    <>
      {isNewReport && <Report text={after} />}
      {children}
    </>
  );
}

function fitThePage(token: Token): void {
  const align = token.attrGet("style");
  if (align) token.attrs = [["class", String(align).replace("text-align:", "align-")]];
  if (token.type === "link_open") token.attrSet("rel", "noreferrer");
  // A wide table scrolls, which the keyboard must be able to do too.
  if (token.type === "table_open") token.attrSet("tabindex", "0");
  // The model's headings are no part of the page's outline.
  if (token.type === "heading_open") token.attrSet("class", `strong ${token.tag}`);
  if (token.type.startsWith("heading_")) token.tag = "p";
}

/** A paragraph's tokens, with a link around each citation that was checked. */
function withLinks(tokens: Token[], shown: ShownTask, paths: string[]): Token[] {
  const cited = mentionsIn(tokens, paths).filter((mention) => shown.task.citations.has(keyOf(mention)));
  const byToken = Map.groupBy(cited, ({ token }) => token);
  const addressOf = (mention: Mention): Token["attrs"] => [
    ["href", linkIn(shown, "cited", { key: keyOf(mention), end: mention.ranges[0]?.end })],
  ];
  return tokens.flatMap((token) => {
    const like = (fields: Partial<Token>): Token => Object.assign(Object.create(token), fields);
    const pieces: Token[] = [];
    let done = 0;
    for (const mention of byToken.get(token) ?? []) {
      if (mention.form === "link") return like({ attrs: addressOf(mention) });
      const open = like({ type: "link_open", tag: "a", nesting: 1, attrs: addressOf(mention) });
      const close = like({ type: "link_close", tag: "a", nesting: -1 });
      if (mention.form === "code") return [open, token, close];
      const [before, own] = [token.content.slice(done, mention.start), token.content.slice(mention.start, mention.end)];
      pieces.push(like({ content: before }), open, like({ content: own }), close);
      done = mention.end;
    }
    return done > 0 ? [...pieces, like({ content: token.content.slice(done) })] : token;
  });
}
