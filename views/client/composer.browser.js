/** The composer: Enter to send, drafts that outlast a reload, dropped and pasted files, and `@` for paths. */

const composer = () => document.getElementById("composer");
const offers = () => document.getElementById("paths");
const draftKey = (form) => `loa ${document.body.dataset.project} ${form.dataset.draft}`;
const DRAFTED = ["text", "checks", "mode"];

function saveDraft(form) {
  const draft = Object.fromEntries(DRAFTED.map((name) => [name, form.elements[name]?.value]));
  if (!draft.text && !draft.checks) return localStorage.removeItem(draftKey(form));
  localStorage.setItem(draftKey(form), JSON.stringify({ ...draft, readOnly: form.elements.read_only?.checked }));
}

function restoreDraft() {
  const form = composer();
  const draft = form && JSON.parse(localStorage.getItem(draftKey(form)));
  if (!draft || form.elements.text.value) return;
  for (const name of DRAFTED) if (form.elements[name] && draft[name]) form.elements[name].value = draft[name];
  if (form.elements.read_only) form.elements.read_only.checked = draft.readOnly;
}

function showCounts() {
  const form = composer();
  const label = (name, count, none, noun) => {
    const words = count ? `${count} ${noun}${count === 1 ? "" : "s"}` : none;
    for (const span of form.querySelectorAll(`[data-counts=${name}]`)) span.textContent = words;
  };
  if (!form) return;
  label("checks", form.elements.checks?.value.match(/\S.*/g)?.length, "Checks", "check");
  label("files", form.elements.files.files.length, "Attach", "file");
}

function attach(event, files) {
  const input = composer()?.elements.files;
  if (!input || !files?.length) return;
  event.preventDefault();
  const all = new DataTransfer();
  for (const file of [...input.files, ...files]) all.items.add(file);
  input.files = all.files;
  showCounts();
}

const mentionAt = ({ value, selectionStart }) => value.slice(0, selectionStart).match(/(?<=^@|\s@)\S*$/)?.[0];

async function offerPaths(message) {
  const like = mentionAt(message);
  const paths = like === undefined ? [] : await (await fetch(`paths?${new URLSearchParams({ like })}`)).json();
  if (like !== mentionAt(message)) return;
  const button = (textContent, index) =>
    Object.assign(document.createElement("button"), {
      type: "button",
      textContent,
      ariaCurrent: index ? null : "true",
    });
  offers().replaceChildren(...paths.map(button));
}

function takePath(button) {
  const message = composer().elements.text;
  const end = message.selectionStart;
  message.setRangeText(`${button.textContent} `, end - (mentionAt(message)?.length ?? 0), end, "end");
  offers().replaceChildren();
  message.focus();
  saveDraft(message.form);
}

/** Returns whether the key was for the list of paths. */
function choosePath(key) {
  const buttons = [...offers().children];
  const at = buttons.findIndex(({ ariaCurrent }) => ariaCurrent);
  const move = { ArrowDown: 1, ArrowUp: -1 }[key];
  if (at < 0) return false;
  if (key === "Enter" || key === "Tab") takePath(buttons[at]);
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
  showCounts();
  if (target.id === "message") offerPaths(target).catch(() => {});
  saveDraft(target.form);
});

document.addEventListener("click", ({ target }) => {
  if (target.parentElement?.id === "paths") takePath(target);
  const checks = composer()?.querySelector("details[open]");
  if (checks && !checks.contains(target)) checks.open = false;
});

document.addEventListener(
  "paste",
  (event) => event.target.id === "message" && attach(event, event.clipboardData.files),
);
document.addEventListener("drop", (event) => attach(event, event.dataTransfer.files));
document.addEventListener("dragover", (event) => event.dataTransfer.types.includes("Files") && event.preventDefault());
document.addEventListener("loa:sent", ({ target }) => target.id === "composer" && saveDraft(target));
document.addEventListener("loa:arrived", restoreDraft);
document.addEventListener("loa:changed", showCounts);

restoreDraft();
showCounts();
