/** What a task's tabs need beyond their markup. */

/** The step that was last brought into view, so that a person who scrolls away from it is left alone. */
let broughtIntoView;

const LEAST_HEIGHT = 160;

/** If the step that asks would lie below the screen, the steps get the room under its question, and scroll in that. */
function fitSteps(box) {
  const asking = box?.querySelector("a.diamond");
  let height = "none";
  if (asking) {
    const { top } = box.getBoundingClientRect();
    const room = innerHeight - (document.getElementById("dock")?.offsetHeight ?? 0) - top - scrollY;
    const depth = asking.getBoundingClientRect().bottom - top + box.scrollTop;
    if (depth > room) height = `${Math.max(LEAST_HEIGHT, room)}px`;
  }
  document.documentElement.style.setProperty("--steps-height", height);
  return height;
}

/** Scrolls the graph or the list of steps, and not the page, to the step that asks, or else to the chosen one. */
function showStepAtHand() {
  const box = [...document.querySelectorAll("#steps > :is(.graph, .list)")].find((one) => one.offsetParent);
  const step = box?.querySelector("a.diamond") ?? box?.querySelector("a[aria-current]");
  const key = `${step?.id} ${step?.matches(".diamond")} ${fitSteps(box)}`;
  if (step && (broughtIntoView?.key !== key || broughtIntoView.box !== box)) {
    const [inner, outer] = [step.getBoundingClientRect(), box.getBoundingClientRect()];
    const toMiddle = (start, end) =>
      inner[start] >= outer[start] && inner[end] <= outer[end]
        ? 0
        : (inner[start] + inner[end] - outer[start] - outer[end]) / 2;
    box.scrollBy(toMiddle("left", "right"), toMiddle("top", "bottom"));
  }
  broughtIntoView = { key, box };
}

document.addEventListener("loa:changed", showStepAtHand);
addEventListener("resize", showStepAtHand);
showStepAtHand();
