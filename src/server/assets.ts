/** The page's one stylesheet and one script, named by their content so that a browser keeps them for good. */
import htmx from "htmx.org/dist/htmx.min.js" with { type: "text" };
import attachments from "../../views/client/attachments.browser.js" with { type: "text" };
import clicks from "../../views/client/clicks.browser.js" with { type: "text" };
import composer from "../../views/client/composer.browser.js" with { type: "text" };
import conversation from "../../views/client/conversation.browser.js" with { type: "text" };
import drafts from "../../views/client/drafts.browser.js" with { type: "text" };
import live from "../../views/client/live.browser.js" with { type: "text" };
import navigation from "../../views/client/navigation.browser.js" with { type: "text" };
import task from "../../views/client/task.browser.js" with { type: "text" };
import times from "../../views/client/times.browser.js" with { type: "text" };
import reportStyles from "../../views/code/reports.css" with { type: "text" };
import formStyles from "../../views/forms.css" with { type: "text" };
import mapStyles from "../../views/map/map.css" with { type: "text" };
import pageStyles from "../../views/page.css" with { type: "text" };
import sessionStyles from "../../views/session.css" with { type: "text" };

// Each part has a block of its own. They speak to one another through events on the document.
const parts = [clicks, navigation, drafts, live, composer, attachments, conversation, task, times];
const program = [htmx, ...parts.map((part) => `{\n${part}}`)].join("\n");
const stylesheet = [pageStyles, reportStyles, mapStyles, formStyles, sessionStyles].join("\n");
const style = `loa-${Bun.hash(stylesheet).toString(36)}.css`;
const script = `loa-${Bun.hash(program).toString(36)}.js`;
const files = [
  { name: style, text: stylesheet, type: "text/css" },
  { name: script, text: program, type: "text/javascript" },
];

export const ASSETS = { style, script, files };
