/** The page's one stylesheet and one script, named by their content so that a browser keeps them for good. */
import htmx from "htmx.org/dist/htmx.min.js" with { type: "text" };
import attachments from "../../views/client/attachments.browser.js" with { type: "text" };
import composer from "../../views/client/composer.browser.js" with { type: "text" };
import live from "../../views/client/live.browser.js" with { type: "text" };
import navigation from "../../views/client/navigation.browser.js" with { type: "text" };
import times from "../../views/client/times.browser.js" with { type: "text" };
import type { Assets } from "../../views/frame.tsx";
import stylesheet from "../../views/page.css" with { type: "text" };

let made: (Assets & { files: Map<string, { text: string; type: string }> }) | undefined;

export function assets() {
  if (made) return made;
  // Each part has a block of its own. They speak to one another through events on the document.
  const program = [htmx, ...[navigation, live, composer, attachments, times].map((part) => `{\n${part}}`)].join("\n");
  const [style = "", script = ""] = [stylesheet, program].map((text) => `loa-${Bun.hash(text).toString(36)}`);
  const files = new Map([
    [`${style}.css`, { text: stylesheet, type: "text/css" }],
    [`${script}.js`, { text: program, type: "text/javascript" }],
  ]);
  made = { style: `${style}.css`, script: `${script}.js`, files };
  return made;
}
