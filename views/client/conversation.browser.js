/** A conversation opens at what waits for the person, or else at the task that they chose. Speaking leads to its end. */

let opened;
let hasSpoken = false;

function openAtChosen() {
  const conversation = document.getElementById("conversation");
  if (conversation && conversation !== opened) {
    (document.querySelector("#chosen, #waits") ?? conversation.querySelector("[data-chosen]"))?.scrollIntoView();
  }
  opened = conversation;
}

document.addEventListener("loa:sent", ({ detail: form }) => {
  hasSpoken = form.matches("#composer, #waits form");
});
document.addEventListener("loa:arrived", () => {
  if (hasSpoken && document.getElementById("conversation")) scrollTo(0, document.documentElement.scrollHeight);
  hasSpoken = false;
});
document.addEventListener("loa:changed", openAtChosen);
openAtChosen();
