/** Keeps the page as the server has it now, and says so when the server falls silent. */

/** The server speaks at least every 10 s. */
const SILENCE_MS = 22_000;
/** A stream's first message comes at once, unless a proxy holds it back. */
const FIRST_WORD_MS = 3000;
const RETRY_MS = 1000;
const POLL_MS = 3000;
/** A browser has six connections to a host. Only the tabs that were used last keep one open. */
const STREAMS = 3;
/** While a button of the mouse or a finger is down, an update waits for up to this long, and asks again this often. */
const LONGEST_PRESS_MS = 1000;
const PRESSED_RETRY_MS = 100;

const ownName = Math.random();
const tabs = new BroadcastChannel("loa");
const newerTabs = new Set();
let source;
let timer;
let isBuffered = false;
let heardAt = Date.now();
let lostSince;
let pressedAt = 0;

const later = (ms, next) => {
  clearTimeout(timer);
  timer = setTimeout(next, ms);
};

function hangUp() {
  clearTimeout(timer);
  source?.close();
}

function connect({ isRetry } = {}) {
  hangUp();
  if (!document.getElementById("app")) return;
  const until = document.hidden || newerTabs.size >= STREAMS ? "now" : isBuffered ? "change" : "";
  const { version } = document.body.dataset;
  // After a loss, the first answer comes at once, whatever is in between.
  const query = {
    view: location.pathname.replace(/.*\//, "./") + location.search,
    version,
    until: lostSince ? "now" : until,
  };
  source = new EventSource(`live?${new URLSearchParams(query)}`);
  source.onmessage = ({ data, lastEventId }) => {
    // An update in the middle of a click would move or replace what is being clicked.
    if (data !== "-" && Date.now() - pressedAt < LONGEST_PRESS_MS) {
      source.close();
      return later(PRESSED_RETRY_MS, connect);
    }
    const wasLost = lostSince;
    [heardAt, lostSince, isRetry] = [Date.now(), undefined, false];
    if (wasLost) isBuffered = false;
    show(data, lastEventId);
    if (!query.until) return later(SILENCE_MS, lose);
    source.close();
    later(until === "now" ? POLL_MS : 0, connect);
  };
  source.onerror = () => {
    source.close();
    // One broken stream is no news: the second in a row is.
    later(RETRY_MS, isRetry ? lose : () => connect({ isRetry: true }));
  };
  if (query.until) return later(lostSince ? 2 * FIRST_WORD_MS : SILENCE_MS, lose);
  later(FIRST_WORD_MS, () => {
    isBuffered = true;
    connect();
  });
}

function lose() {
  lostSince ??= heardAt;
  showTab();
  connect({ isRetry: true });
}

function show(text, version) {
  document.body.dataset.version = version;
  if (text === "-") return showTab();
  // Whoever has scrolled to the end of a growing list is following it. Any other place is kept.
  const { documentElement: root, body } = document;
  const isAtEnd = scrollY + innerHeight >= root.scrollHeight - 2;
  const follows = isAtEnd && document.querySelector(scrollY > 0 ? "#step, #events, #conversation" : "#conversation");
  htmx.swap({ text, sourceElement: body, target: body }).then(() => {
    if (follows?.isConnected) scrollTo(0, root.scrollHeight);
    document.dispatchEvent(new Event("loa:changed"));
  });
}

function showTab() {
  const { title, icon } = document.getElementById("tab").dataset;
  const clock = new Date(lostSince).toLocaleTimeString([], { hour: "2-digit", minute: "2-digit", hourCycle: "h23" });
  const words = lostSince ? `Disconnected since ${clock}` : "";
  document.documentElement.toggleAttribute("data-lost", Boolean(lostSince));
  const [lost, link] = [document.getElementById("lost"), document.querySelector("link[rel=icon]")];
  if (lost.textContent !== words) lost.textContent = words;
  if (link.getAttribute("href") !== icon) link.setAttribute("href", icon);
  document.title = lostSince ? `Disconnected · ${title}` : title;
}

function claimStream() {
  const wasPolling = newerTabs.size >= STREAMS;
  newerTabs.clear();
  tabs.postMessage(ownName);
  return wasPolling;
}

// A stand-in says that the region which is there already has not changed.
htmx.registerExtension("same", {
  htmx_before_morph_node: (_, { newNode }) => !newNode.hasAttribute("data-same"),
});

tabs.onmessage = ({ data }) => {
  if (!newerTabs.has(data) && newerTabs.add(data).size === STREAMS) connect();
};
document.addEventListener("visibilitychange", () => {
  if (!document.hidden) claimStream();
  connect();
});
for (const name of ["focus", "pointerdown"]) addEventListener(name, () => claimStream() && connect());
for (const name of ["pointerdown", "pointerup", "pointercancel"]) {
  addEventListener(name, () => {
    pressedAt = name === "pointerdown" ? Date.now() : 0;
  });
}
addEventListener("online", connect);
document.addEventListener("loa:leaving", hangUp);
document.addEventListener("loa:arrived", connect);
document.addEventListener("loa:unreachable", lose);
document.addEventListener("loa:changed", showTab);

if (!document.hidden) claimStream();
connect();
