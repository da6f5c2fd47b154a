/**
 * Drafts. A form always shows the server's values with the person's edits on top, until it is sent or cancelled.
 * A draft whose form is no longer on the screen is listed there as not sent.
 */

const PREFIX = `loa draft ${document.body.dataset.project} `;
/** The parts of a form's address that say what the form is about. */
const SUBJECTS = ["task", "step", "verb", "id"];
const NOT_TYPED = ["hidden", "file", "submit", "reset", "button", "fieldset"];

/** A browser may refuse its storage, or have it full. Drafts then last until the page is closed. */
function withStorage(use) {
  try {
    return use(localStorage);
  } catch {}
}

const stored = withStorage((storage) =>
  Object.entries(storage).flatMap(([key, json]) =>
    key.startsWith(PREFIX) ? [[key.slice(PREFIX.length), JSON.parse(json)]] : [],
  ),
);
/** Each has its `edits` by field, and the `bases`: what the form's hidden fields held when those edits began. */
const drafts = new Map(stored);
/** For each form that has been submitted, the key and the edits that it had then. */
const submitted = new WeakMap();
let lastSubmitted;
let lastEdited;

const fieldsOf = (form) => [...form.elements].filter(({ name, type }) => name && !NOT_TYPED.includes(type));
const isDrafted = (form) => form?.method === "post" && fieldsOf(form).length > 0;
const draftedForms = () => [...document.forms].filter(isDrafted);
const idOf = ({ name, type, value }) => (type === "checkbox" ? `${name}=${value}` : name);
const propertyOf = ({ type }) => (type === "checkbox" ? "checked" : "value");
/** The task that is on the screen, or else the screen. */
const scope = () => new URLSearchParams(location.search).get("task") ?? location.pathname;

function keyOf(form) {
  const { pathname, searchParams } = new URL(form.getAttribute("action"), location);
  return (
    form.closest("[data-draft]")?.dataset.draft ?? [pathname, ...SUBJECTS.map((name) => searchParams.get(name))].join()
  );
}

function serverValueOf(field) {
  if (field.type === "checkbox") return field.defaultChecked;
  if (!field.options) return field.defaultValue;
  return (field.querySelector("[selected]") ?? field.options[0])?.value;
}

function keep(key, draft) {
  drafts.set(key, draft);
  if (!draft.isPrivate) withStorage((storage) => storage.setItem(PREFIX + key, JSON.stringify(draft)));
}

function discard(key) {
  drafts.delete(key);
  withStorage((storage) => storage.removeItem(PREFIX + key));
}

function noteEdit(field) {
  const { form } = field;
  const key = keyOf(form);
  const old = drafts.get(key);
  const edited = fieldsOf(form).filter(
    (one) => (one === field || old?.edits[idOf(one)]) && one[propertyOf(one)] !== serverValueOf(one),
  );
  if (edited.length === 0) return discard(key);
  // A hidden `was:NAME` belongs to the field NAME, and any other hidden field to the whole form.
  const bases = [...form.querySelectorAll("[type=hidden]")].filter(
    ({ name }) => !name.startsWith("was:") || edited.some((one) => name === `was:${one.name}`),
  );
  const editOf = (one) => ({
    value: one[propertyOf(one)],
    label: one.matches("textarea, input:not([type])") && labelOf(one),
  });
  keep(key, {
    edits: Object.fromEntries(edited.map((one) => [idOf(one), editOf(one)])),
    bases: Object.fromEntries(bases.map(({ name, value }) => [name, old?.bases[name] ?? value])),
    scope: scope(),
    address: form.closest("#card, #dock") ? undefined : location.href,
    // In a form that asks for a key, one may be pasted into any field. Nothing of it is stored, or shown elsewhere.
    isPrivate: Boolean(form.querySelector("[type=password]")),
  });
}

/** Ends the draft of a form that has been sent. What the person typed while it was on its way is the next draft. */
function endDraft(form) {
  const { key, edits: sent } = submitted.get(form);
  const draft = drafts.get(key);
  const isMessage = form.id === "composer";
  const later = Object.entries(draft?.edits ?? {}).flatMap(([id, edit]) => {
    const old = sent[id]?.value;
    if (edit.value === old) return [];
    // The message box is emptied by sending, so its next message is what follows the last.
    const isNext = isMessage && id === "text" && old && edit.value.startsWith(old);
    return [[id, isNext ? { ...edit, value: edit.value.slice(old.length) } : edit]];
  });
  if (later.length > 0) keep(key, { ...draft, edits: Object.fromEntries(later), bases: isMessage ? draft.bases : {} });
  else discard(key);
}

const labelOf = (field) => field.ariaLabel ?? field.labels[0]?.firstElementChild.textContent;

function showDraft(form) {
  const key = keyOf(form);
  for (const field of fieldsOf(form)) {
    const edit = drafts.get(key)?.edits[idOf(field)];
    const value = edit?.value ?? serverValueOf(field);
    if (field[propertyOf(field)] === value) continue;
    field[propertyOf(field)] = value;
    if (!edit) continue;
    form.closest("details")?.setAttribute("open", "");
    const wasReplaced = lastEdited?.key === key && lastEdited.id === idOf(field) && !lastEdited.field.isConnected;
    if (wasReplaced && document.activeElement === document.body) field.focus();
  }
}

const element = (tag, properties, ...children) => {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children.filter(Boolean));
  return made;
};

function unsentNotice([key, { edits, address }]) {
  const typed = Object.values(edits).filter(({ label, value }) => label && value.trim());
  if (typed.length === 0) return [];
  const message = document.getElementById("message");
  const button = (textContent, act) => element("button", { type: "button", textContent, onclick: act });
  const dismiss = () => {
    discard(key);
    showDrafts();
  };
  const move = () => {
    message.value = [message.value, ...typed.map(({ value }) => value)].filter(Boolean).join("\n");
    message.dispatchEvent(new Event("input", { bubbles: true }));
    message.focus();
    dismiss();
  };
  return element(
    "div",
    { className: "notice" },
    element("strong", {}, "Not sent"),
    element(
      "div",
      { className: "text", tabIndex: 0 },
      ...typed.map(({ label, value }) =>
        element("p", {}, element("span", { className: "quiet" }, `${label}: `), value),
      ),
    ),
    element(
      "span",
      { className: "actions" },
      address && address !== location.href && element("a", { href: address }, "Go back to it"),
      message && button("Move to the message", move),
      button("Discard", dismiss),
    ),
  );
}

let listed;

function showDrafts() {
  const forms = draftedForms();
  for (const form of forms) showDraft(form);
  const list = document.getElementById("unsent");
  const inHand = [...forms.map(keyOf), lastSubmitted?.ariaBusy && submitted.get(lastSubmitted).key];
  const unsent = [...drafts].filter(
    ([key, draft]) => draft.scope === scope() && !draft.isPrivate && !inHand.includes(key),
  );
  // The list is left alone while it is right, so that its buttons keep the focus.
  const content = JSON.stringify([location.href, unsent]);
  if (list === listed?.list && content === listed.content) return;
  listed = { list, content };
  list?.replaceChildren(...unsent.flatMap(unsentNotice));
}

document.addEventListener("input", ({ target: field }) => {
  if (!isDrafted(field.form)) return;
  lastEdited = { key: keyOf(field.form), id: idOf(field), field };
  noteEdit(field);
});

document.addEventListener("formdata", ({ target: form, formData }) => {
  if (!isDrafted(form)) return;
  // By the time of the answer, the form may have left the page.
  submitted.set(form, { key: keyOf(form), edits: drafts.get(keyOf(form))?.edits ?? {} });
  lastSubmitted = form;
  for (const [name, value] of Object.entries(drafts.get(keyOf(form))?.bases ?? {})) formData.set(name, value);
});

document.addEventListener("click", ({ target }) => {
  const cancelled = target.closest("a.button, [type=reset]")?.closest("form");
  if (isDrafted(cancelled)) discard(keyOf(cancelled));
});

document.addEventListener("loa:sent", ({ detail: form }) => submitted.has(form) && endDraft(form));
document.addEventListener("loa:changed", showDrafts);

// Over a slow connection, a person may have begun to type before this script came.
for (const field of draftedForms().flatMap(fieldsOf)) {
  if (field[propertyOf(field)] !== serverValueOf(field)) noteEdit(field);
}
showDrafts();
