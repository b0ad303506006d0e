// The form of the patient's facts. Without this it has one spare row a list, and a cleared name removes a fact.

import { addCompletion } from "./completion.js";
import { all, ask } from "./page.js";

let fields = 0;

function complete(field) {
  const kinds = field.dataset.kinds.split(" ");
  field.id ||= `fact-name-${fields++}`;
  addCompletion(field, async (q) =>
    (await ask("complete", { q })).completions
      .filter(({ kind }) => kinds.includes(kind))
      .map(({ text, name }) => ({ label: text, hint: text === name ? "" : name, value: text })),
  );
}

function enliven(row) {
  const name = row.querySelector("input");
  if (row.matches(".spare")) {
    const another = row.cloneNode(true);
    const grow = () => {
      row.classList.remove("spare");
      row.after(another);
      enliven(another);
    };
    name.addEventListener("input", grow, { once: true });
  }
  if (name.dataset.kinds) complete(name);
  const remove = row.querySelector(".remove");
  remove.hidden = false;
  remove.addEventListener("click", () => {
    name.value = "";
    row.hidden = true;
    row.parentElement.querySelector(".spare input").focus();
  });
}

export function addFacts(form) {
  complete(form.querySelector("#diagnosis"));
  all(".fact", form).forEach(enliven);
  for (const button of all("[data-correct]")) {
    button.hidden = false;
    button.addEventListener("click", () => {
      form.closest("details").open = true;
      form.querySelector("#diagnosis").focus();
    });
  }
}
