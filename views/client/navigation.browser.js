/** Links and forms without a reload. A refused form stays as it was typed, with the reason beside it. */

const tell = (name) => document.dispatchEvent(new Event(name));
const viewOf = (url) => `${url.pathname} ${new URLSearchParams(url.search).get("task")}`;
let latest = 0;

/** Takes the token out of the address, and gives the view its lasting one. */
function settleAddress(url, { address }) {
  const settled = new URL(address ?? url, url);
  settled.searchParams.delete("token");
  return settled;
}

async function go(url, { form, body, isReturn } = {}) {
  const turn = ++latest;
  const response = await fetch(url, body && { method: "POST", body });
  const text = await response.text();
  if (text.startsWith("<hx-partial")) return htmx.swap({ text, sourceElement: document.body, target: document.body });
  const page = new DOMParser().parseFromString(text, "text/html");
  const app = page.getElementById("app");
  if (!app && form) return complain(form, page.getElementById("fault")?.textContent ?? response.statusText);
  if (!app) return location.assign(url);
  if (body) {
    form.reset();
    form.dispatchEvent(new Event("loa:sent", { bubbles: true }));
  }
  if (turn !== latest) return;

  const address = settleAddress(response.url, page.body.dataset);
  // Within one view, a morph keeps the focus, the scroll and what is typed. Another view starts clean.
  const isSameView = !isReturn && viewOf(address) === viewOf(location);
  tell("loa:leaving");
  if (!isReturn && address.href !== location.href) history.pushState(null, "", address);
  document.body.dataset.version = page.body.dataset.version;
  const swap = isSameView ? "outerMorph" : "outerHTML";
  const { scrollTop } = document.getElementById("sessions");
  await htmx.swap({ text: app.outerHTML, swap, sourceElement: document.body, target: document.getElementById("app") });
  document.getElementById("sessions").scrollTop = scrollTop;
  if (body) form.reset();
  if (!isSameView && !isReturn) scrollTo(0, 0);
  tell("loa:arrived");
  tell("loa:changed");
  if (isSameView) bringIntoView();
  else document.querySelector("[autofocus]")?.focus();
}

/** In one column, what a link chose may lie below the screen. */
function bringIntoView() {
  const chosen = document.querySelector("#step, #chosen, #block");
  const box = chosen?.getBoundingClientRect();
  if (box && (box.top > innerHeight - 160 || box.bottom < 0)) chosen.scrollIntoView({ block: "start" });
}

function complain(form, message) {
  const fault = Object.assign(document.createElement("p"), { className: "fault", role: "alert", textContent: message });
  const holder = form.matches(".action") ? document.getElementById("body") : form;
  if (form.matches(".stack")) holder.append(fault);
  else holder.prepend(fault);
  fault.dataset.complaint = "";
  fault.scrollIntoView({ block: "nearest" });
}

document.addEventListener("click", (event) => {
  const link = event.target.closest("a[href]:not([download], [target], [rel])");
  if (!link || event.button || event.ctrlKey || event.metaKey || event.shiftKey || event.altKey) return;
  event.preventDefault();
  const href = link.getAttribute("href");
  if (href === "#waits") return document.querySelector("#waits :is(input:not(details *), button)")?.focus();
  if (href === "#body") return document.getElementById("body").focus();
  go(href).catch(() => tell("loa:unreachable"));
});

/** The next question may stand where the last one did, so the second half of a double click answers nothing. */
document.addEventListener("click", (event) => {
  if (event.detail > 1 && event.target.closest("#waits button")) event.preventDefault();
});

document.addEventListener("submit", async (event) => {
  const { target: form, submitter } = event;
  if (!document.getElementById("app")) return;
  event.preventDefault();
  if (form.ariaBusy) return;
  for (const fault of document.querySelectorAll("[data-complaint]")) fault.remove();
  const url = submitter?.getAttribute("formaction") ?? form.getAttribute("action");
  const body = new FormData(form, submitter);
  const bytes = body.getAll("files").reduce((sum, file) => sum + file.size, 0);
  const { mostMib } = form.dataset;
  if (bytes > mostMib * 2 ** 20) return complain(form, `That is over ${mostMib} MiB in all. Attach less.`);
  const filled = () => new URLSearchParams([...body].filter(([, value]) => value));
  form.ariaBusy = "true";
  try {
    await (form.method === "get" ? go(`${url}?${filled()}`) : go(url, { form, body }));
  } catch {
    complain(form, "Loa did not answer, so this may not have reached it. Check the connection.");
    tell("loa:unreachable");
  } finally {
    form.ariaBusy = null;
  }
});

/** The Enter that confirms an input method's candidate sends nothing. Safari gives it code 229 after the composition. */
document.addEventListener("keydown", (event) => {
  if (event.key === "Enter" && event.keyCode === 229 && !event.isComposing) event.preventDefault();
});

document.addEventListener(
  "toggle",
  ({ target }) => target.open && target.querySelector("input, textarea")?.focus(),
  true,
);

addEventListener("popstate", () => go(location.href, { isReturn: true }).catch(() => tell("loa:unreachable")));

if (document.getElementById("app")) history.replaceState(null, "", settleAddress(location.href, document.body.dataset));
