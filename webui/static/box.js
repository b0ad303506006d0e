// The search box: completion, pasted notes and dropped files.

import { addCompletion } from "./completion.js";
import { suggestConcepts } from "./concepts.js";

const ONE_LINE_CHARACTERS = 120;

function submitOnEnter(area) {
  area.addEventListener("keydown", (event) => {
    if (event.key !== "Enter" || event.shiftKey || event.isComposing) return;
    event.preventDefault();
    area.form.requestSubmit();
  });
}

// A one-line field would drop a note's line breaks, which tell one finding from the next.
function growOnPaste(field) {
  field.addEventListener("paste", (event) => {
    const pasted = event.clipboardData.getData("text").trim();
    if (!pasted.includes("\n") && pasted.length <= ONE_LINE_CHARACTERS) return;
    event.preventDefault();
    const area = Object.assign(document.createElement("textarea"), { rows: 6, value: field.value });
    for (const name of ["id", "name", "aria-label", "autocomplete", "spellcheck"]) {
      area.setAttribute(name, field.getAttribute(name));
    }
    area.setRangeText(pasted, field.selectionStart, field.selectionEnd, "end");
    submitOnEnter(area);
    field.blur();
    field.parentElement.replaceChildren(area);
    area.focus();
  });
}

// Files wait under the box, so that the user sees which text they will be read with.
function takeFiles(form) {
  const chooser = form.querySelector("[type=file]");
  const chosen = form.querySelector(".chosen");
  const show = () => {
    chosen.hidden = !chooser.files.length;
    chosen.firstElementChild.textContent = [...chooser.files].map(({ name }) => name).join(", ");
  };
  chooser.addEventListener("change", show);
  addEventListener("pageshow", show);
  chosen.querySelector("button").addEventListener("click", () => {
    chooser.value = "";
    show();
  });
  // Anywhere on the page: a file that just missed the box would replace the page.
  for (const type of ["dragover", "dragleave", "drop"]) {
    document.addEventListener(type, (event) => {
      if (!event.dataTransfer.types.includes("Files") || event.target.type === "file") return;
      event.preventDefault();
      form.classList.toggle("dropping", type === "dragover");
      if (type !== "drop") return;
      const files = new DataTransfer();
      for (const file of [...chooser.files, ...event.dataTransfer.files]) files.items.add(file);
      chooser.files = files.files;
      show();
      form.querySelector(".primary").focus();
    });
  }
}

export function addBox(box) {
  takeFiles(box.form);
  if (box.tagName === "TEXTAREA") return submitOnEnter(box);
  addCompletion(box, suggestConcepts);
  growOnPaste(box);
}
