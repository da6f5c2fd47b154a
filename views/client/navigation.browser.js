/** Links and forms without a reload. A refused form stays as it was typed, with the reason beside it. */

const tell = (name) => document.dispatchEvent(new Event(name));
const viewOf = (url) => `${url.pathname} ${new URLSearchParams(url.search).get("task")}`;
let latest = 0;
/** How often the person has changed a field. */
let edits = 0;
/** The reason why the last form was refused. */
let complaint;

/** Takes the token out of the address, and gives the view its lasting one. */
function settleAddress(url, { address }) {
  const settled = new URL(address ?? url, url);
  settled.searchParams.delete("token");
  return settled;
}

async function go(url, { form, body, isReturn } = {}) {
  const [turn, editsBefore, focused] = [++latest, edits, focusTrail()];
  const response = await fetch(url, body && { method: "POST", body });
  const text = await response.text();
  if (text.startsWith("<hx-partial")) {
    // A test or a preview of what the form no longer holds would mislead.
    if (edits === editsBefore) await htmx.swap({ text, sourceElement: document.body, target: document.body });
    return refocus(focused);
  }
  const page = new DOMParser().parseFromString(text, "text/html");
  const app = page.getElementById("app");
  if (!app && form) return complain(form, page.getElementById("fault")?.textContent ?? response.statusText);
  if (!app) return location.assign(url);
  if (body) document.dispatchEvent(new CustomEvent("loa:sent", { detail: form }));
  if (turn !== latest) return;

  const address = settleAddress(response.url, page.body.dataset);
  // Within one view, a morph keeps the focus and the scroll. Another view starts clean.
  const isSameView = !isReturn && viewOf(address) === viewOf(location);
  tell("loa:leaving");
  dropComplaint();
  if (!isReturn && address.href !== location.href) history.pushState(null, "", address);
  document.body.dataset.version = page.body.dataset.version;
  // Whoever has searched may want to go on typing there.
  if (form?.method === "get") app.querySelector("[autofocus]")?.removeAttribute("autofocus");
  const swap = isSameView ? "outerMorph" : "outerHTML";
  const { scrollTop } = document.getElementById("sessions");
  await htmx.swap({ text: app.outerHTML, swap, sourceElement: document.body, target: document.getElementById("app") });
  document.getElementById("sessions").scrollTop = scrollTop;
  // A search or a filter shows what is in force, unless the person has gone on typing.
  if (edits === editsBefore) for (const filter of document.forms) if (filter.method === "get") filter.reset();
  if (!isSameView && !isReturn) scrollTo(0, 0);
  tell("loa:arrived");
  tell("loa:changed");
  if (isSameView) bringIntoView();
  else document.querySelector("[autofocus]")?.focus();
  refocus(focused);
}

/** The page says how many links and forms it is still following, and the pointer shows that there are some. */
async function whilePending(work) {
  const { dataset } = document.documentElement;
  dataset.pending++;
  await work.finally(() => dataset.pending--);
}

const follow = (url, options) => whilePending(go(url, options).catch(() => tell("loa:unreachable")));

/** The ids of the focused element and of those around it, from the inside out. */
function focusTrail(element = document.activeElement) {
  const named = element?.closest("[id]");
  return named ? [named.id, ...focusTrail(named.parentElement)] : [];
}

/** If the focused element is gone, the keyboard goes on from the nearest one that is still there. */
function refocus(trail) {
  const nearest = trail.map((id) => document.getElementById(id)).find(Boolean);
  if (!nearest || document.activeElement !== document.body) return;
  if (nearest.tabIndex < 0) nearest.tabIndex = -1;
  nearest.focus({ preventScroll: true });
}

/** In one column, what a link chose may lie below the screen. */
function bringIntoView() {
  const chosen = document.querySelector("#step, #chosen, #block");
  const box = chosen?.getBoundingClientRect();
  if (box && (box.top > innerHeight - 160 || box.bottom < 0)) chosen.scrollIntoView({ block: "start" });
}

function complain(form, message) {
  dropComplaint();
  complaint = Object.assign(document.createElement("p"), { className: "fault", role: "alert", textContent: message });
  const outcome = form.querySelector(".outcome");
  if (outcome) outcome.replaceChildren(complaint);
  else if (form.matches(".stack")) form.append(complaint);
  else if (!form.matches(".action")) form.prepend(complaint);
  keepComplaint();
  complaint.scrollIntoView({ block: "nearest" });
}

/** The reason outlasts its form, which may be gone because someone else has answered first. */
function keepComplaint() {
  if (complaint && !complaint.isConnected) document.getElementById("refused").append(complaint);
}

function dropComplaint() {
  complaint?.remove();
  complaint = undefined;
}

/** What the server has said about a field no longer holds once the field changes. */
function clearResults(form, name) {
  for (const result of form.querySelectorAll("[data-depends-on]")) {
    const names = result.dataset.dependsOn.split(" ");
    if (name && !names.includes(name) && !names.includes("*")) continue;
    if (result.contains(complaint ?? null)) dropComplaint();
    result.replaceChildren();
  }
}

document.addEventListener("input", ({ target: { form, name } }) => {
  edits++;
  if (form) clearResults(form, name);
});
document.addEventListener("reset", ({ target }) => clearResults(target));
document.addEventListener("loa:changed", keepComplaint);

document.addEventListener("click", (event) => {
  const link = event.target.closest("a[href]:not([download], [target], [rel])");
  if (!link || event.button || event.ctrlKey || event.metaKey || event.shiftKey || event.altKey) return;
  event.preventDefault();
  const href = link.getAttribute("href");
  if (href === "#waits") return document.querySelector("#waits :is(input:not(details *), textarea, button)")?.focus();
  if (href === "#body") return document.getElementById("body").focus();
  follow(href);
});

document.addEventListener("submit", (event) => {
  if (!document.getElementById("app")) return;
  event.preventDefault();
  if (!event.target.ariaBusy) whilePending(submit(event.target, event.submitter));
});

async function submit(form, submitter) {
  dropComplaint();
  const url = submitter?.getAttribute("formaction") ?? form.getAttribute("action");
  const body = new FormData(form, submitter);
  const bytes = body.getAll("files").reduce((sum, file) => sum + file.size, 0);
  const { mostMib } = form.dataset;
  if (bytes > mostMib * 2 ** 20) return complain(form, `That is over ${mostMib} MiB in all. Attach less.`);
  const filled = () => new URLSearchParams([...body].filter(([, value]) => value));
  form.ariaBusy = "true";
  try {
    await (form.method === "get" ? go(`${url}?${filled()}`, { form }) : go(url, { form, body }));
  } catch {
    complain(form, "Loa did not answer, so this may not have reached it. Check the connection.");
    tell("loa:unreachable");
  } finally {
    form.ariaBusy = null;
    tell("loa:changed");
  }
}

/** The Enter that confirms an input method's candidate sends nothing. Safari gives it code 229 after the composition. */
document.addEventListener("keydown", (event) => {
  if (event.key === "Enter" && event.keyCode === 229 && !event.isComposing) event.preventDefault();
});

/** A fold that a person opens is there to be typed in. One that a draft opens leaves the focus where it is. */
document.addEventListener("click", (event) => {
  const fold = event.target.closest("summary")?.parentElement;
  const field = fold?.querySelector("input, textarea");
  if (!field || fold.open) return;
  event.preventDefault();
  fold.open = true;
  field.focus();
});

addEventListener("popstate", () => follow(location.href, { isReturn: true }));

document.documentElement.dataset.pending = 0;
if (document.getElementById("app")) history.replaceState(null, "", settleAddress(location.href, document.body.dataset));
