/** One gesture does one thing, although its first half may bring another control under the pointer or into focus. */

const CONTROLS = "button, a, summary, label";
let firstWords;

function swallow(event) {
  event.preventDefault();
  event.stopImmediatePropagation();
}

document.addEventListener(
  "click",
  (event) => {
    const control = event.target.closest(CONTROLS);
    // A link such as "Next event" may be clicked in quick succession. A button may not: the next "Forget" looks the same.
    if (event.detail <= 1) firstWords = control?.textContent;
    else if (control && (control.matches("button") || control.textContent !== firstWords)) swallow(event);
  },
  true,
);

document.addEventListener(
  "keydown",
  (event) => event.repeat && event.key === "Enter" && event.target.matches("button") && swallow(event),
  true,
);
