/** The composer's files: chosen, dropped or pasted. Each is listed, can be taken out, and outlasts a change of tab. */

const composer = () => document.getElementById("composer");
const byDraft = new Map();
const filesOf = (form) => byDraft.get(form.dataset.draft) ?? [];

function showFiles() {
  const list = document.getElementById("attached");
  const names = list ? filesOf(composer()).map(({ name }) => name) : [];
  if (!list || list.textContent === names.join("")) return;
  const button = (name) =>
    Object.assign(document.createElement("button"), { type: "button", textContent: name, ariaLabel: `Remove ${name}` });
  list.replaceChildren(...names.map(button));
}

function setFiles(form, files) {
  byDraft.set(form.dataset.draft, files);
  showFiles();
}

function attach(event, files) {
  const form = composer();
  if (!form || files.length === 0) return;
  event.preventDefault();
  setFiles(form, [...filesOf(form), ...files]);
}

/** A browser calls every pasted picture "image.png", and a task's files need names of their own. */
const named = (file) =>
  /^image\.\w+$/.test(file.name) ? new File([file], file.name.replace("image", `pasted-${Date.now()}`), file) : file;

document.addEventListener("change", (event) => {
  if (event.target.name !== "files") return;
  attach(event, event.target.files);
  event.target.value = "";
});
document.addEventListener("paste", (event) => {
  if (event.target.id === "message") attach(event, Array.from(event.clipboardData.files, named));
});
document.addEventListener("drop", (event) => attach(event, event.dataTransfer.files));
document.addEventListener("dragover", (event) => event.dataTransfer.types.includes("Files") && event.preventDefault());

document.addEventListener("click", ({ target }) => {
  if (target.parentElement?.id !== "attached") return;
  const { form, parentElement } = target;
  setFiles(form, filesOf(form).toSpliced([...parentElement.children].indexOf(target), 1));
  form.elements.text.focus();
});

document.addEventListener("formdata", ({ target, formData }) => {
  for (const file of filesOf(target)) formData.append("files", file);
});
document.addEventListener("loa:sent", ({ detail: form }) => form.id === "composer" && setFiles(form, []));
document.addEventListener("loa:changed", showFiles);
