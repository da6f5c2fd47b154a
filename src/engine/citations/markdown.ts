import MarkdownIt from "markdown-it";

/** Markdown would read `__init__.py` as a bold word before `.py`. */
const UNDERSCORED_FILE = /__[a-z]+__(?=\.\w|\/)/y;

/**
 * How Loa reads what a model writes, both to check it and to show it. HTML is escaped, and no image is fetched: that
 * would tell another host what the model chose to put in its address.
 */
export function markdownParser() {
  const markdown = new MarkdownIt({ html: false, breaks: true }).disable("image");
  markdown.inline.ruler.before("emphasis", "underscored_file", (state, isSilent) => {
    const [name] = Object.assign(UNDERSCORED_FILE, { lastIndex: state.pos }).exec(state.src) ?? [];
    if (!name) return false;
    if (!isSilent) state.pending += name;
    state.pos += name.length;
    return true;
  });
  return markdown;
}

export type Token = ReturnType<ReturnType<typeof markdownParser>["parse"]>[number];
