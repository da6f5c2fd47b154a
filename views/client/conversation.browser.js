/** A conversation opens at what waits for the person, or else at the task that they chose. */

let opened;

function openAtChosen() {
  const conversation = document.getElementById("conversation");
  if (conversation && conversation !== opened) {
    (document.querySelector("#chosen, #waits") ?? conversation.querySelector("[data-chosen]"))?.scrollIntoView();
  }
  opened = conversation;
}

document.addEventListener("loa:changed", openAtChosen);
openAtChosen();
