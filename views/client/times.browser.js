/** Shows times in the browser's time zone, which over a tunnel is often not the server's. */

const clock = { hour: "2-digit", minute: "2-digit", hourCycle: "h23" };
const OPTIONS = {
  clock,
  second: { ...clock, second: "2-digit" },
  full: { day: "numeric", month: "short", year: "numeric", ...clock },
  day: { day: "numeric", month: "short" },
  weekday: { weekday: "long" },
};
const formats = {};

function wordsFor(date, as) {
  const days = Math.round((new Date().setHours(0, 0, 0, 0) - new Date(date).setHours(0, 0, 0, 0)) / 86_400_000);
  if (as === "day" && (days === 0 || days === 1)) return days ? "Yesterday" : "Today";
  const kind = as === "day" && days < 7 ? "weekday" : as;
  formats[kind] ??= new Intl.DateTimeFormat("en-GB", OPTIONS[kind]);
  return formats[kind].format(date);
}

function localize() {
  for (const time of document.querySelectorAll("time")) {
    const words = wordsFor(new Date(time.dateTime), time.dataset.as);
    if (time.textContent !== words) time.textContent = words;
  }
}

document.addEventListener("loa:changed", localize);
localize();
