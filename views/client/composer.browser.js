/** The composer: Enter to send, and `@` for paths. */

const composer = () => document.getElementById("composer");
const offers = () => document.getElementById("paths");

function countChecks() {
  const checks = composer()?.elements.checks;
  const count = checks?.value.match(/\S.*/g)?.length;
  const words = count ? `${count} check${count === 1 ? "" : "s"}` : "Checks";
  if (checks) checks.form.querySelector("summary > span").textContent = words;
}

/** What follows the last `@` before the caret. It may hold spaces, as a path may. */
const mentionAt = ({ value, selectionStart }) =>
  value.slice(0, selectionStart).match(/(?<=^@|\s@)(?!\s)(?:(?!\s@).){0,300}$/)?.[0];

/** The last text that no path holds. The sentence that goes on from it needs no more requests. */
let unknown;

async function offerPaths(message) {
  const like = mentionAt(message);
  if (like === undefined || (like.includes(" ") && unknown && like.startsWith(unknown))) return showPaths([]);
  // The old list is narrowed at once, so that Enter never takes a path that does not fit while the new list is on its way.
  const shown = [...offers().children].map(({ textContent }) => textContent);
  showPaths(shown.filter((path) => path.toLowerCase().includes(like.toLowerCase())));
  const paths = await (await fetch(`paths?${new URLSearchParams({ like })}`)).json();
  unknown = paths.length === 0 ? like : undefined;
  if (like === mentionAt(message)) showPaths(paths);
}

function showPaths(paths) {
  const button = (textContent, index) =>
    Object.assign(document.createElement("button"), {
      type: "button",
      textContent,
      ariaCurrent: index ? null : "true",
    });
  offers().replaceChildren(...paths.map(button));
}

/** The path takes the place of the `@` too: Loa finds a file by its plain path, or by a quoted one with spaces. */
function takePath(button) {
  const message = composer().elements.text;
  const end = message.selectionStart;
  const path = button.textContent.includes(" ") ? `\`${button.textContent}\`` : button.textContent;
  message.setRangeText(`${path} `, end - (mentionAt(message)?.length ?? -1) - 1, end, "end");
  offers().replaceChildren();
  message.focus();
  message.dispatchEvent(new Event("input", { bubbles: true }));
}

/** Returns whether the key was for the list of paths. */
function choosePath(key) {
  const buttons = [...offers().children];
  const at = buttons.findIndex(({ ariaCurrent }) => ariaCurrent);
  const move = { ArrowDown: 1, ArrowUp: -1 }[key];
  if (at < 0) return false;
  const isTypedOut = key === " " && buttons[at].textContent === mentionAt(composer().elements.text);
  if (key === "Enter" || key === "Tab" || isTypedOut) takePath(buttons[at]);
  else if (key === "Escape") offers().replaceChildren();
  else if (!move) return false;
  else {
    buttons[at].ariaCurrent = null;
    buttons.at((at + move) % buttons.length).ariaCurrent = "true";
  }
  return true;
}

document.addEventListener("keydown", (event) => {
  if (event.target.id !== "message" || event.isComposing || event.keyCode === 229) return;
  if (choosePath(event.key)) return event.preventDefault();
  if (event.key !== "Enter" || event.shiftKey) return;
  event.preventDefault();
  event.target.form.requestSubmit();
});

document.addEventListener("input", ({ target }) => {
  if (target.form?.id !== "composer") return;
  countChecks();
  if (target.id === "message") offerPaths(target).catch(() => {});
});

document.addEventListener("click", ({ target }) => {
  if (target.parentElement?.id === "paths") takePath(target);
  const checks = composer()?.querySelector("details[open]");
  if (checks && !checks.contains(target)) checks.open = false;
});

document.addEventListener("loa:changed", countChecks);

countChecks();
