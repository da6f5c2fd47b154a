import { raw } from "hono/html";
import MarkdownIt from "markdown-it";

/** HTML is escaped, and no image is fetched: that would tell another host what the model chose to put in its address. */
function parser() {
  const markdown = new MarkdownIt({ html: false, breaks: true }).disable("image");
  markdown.core.ruler.push("fit_the_page", ({ tokens }) => {
    for (const token of tokens.flatMap((block) => [block, ...(block.children ?? [])])) {
      const align = token.attrGet("style");
      if (align) token.attrs = [["class", String(align).replace("text-align:", "align-")]];
      if (token.type === "link_open") token.attrSet("rel", "noreferrer");
      // The model's headings are no part of the page's outline.
      if (token.type.startsWith("heading_")) token.tag = "p";
      if (token.type === "heading_open") token.attrSet("class", "strong");
    }
  });
  return markdown;
}

let markdown: ReturnType<typeof parser> | undefined;

export function Markdown({ text }: { text: string }) {
  markdown ??= parser();
  return <div class="markdown">{raw(markdown.render(text))}</div>;
}
