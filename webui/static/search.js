// Conveniences for the search box and the place. The search itself works without them.

import { announce } from "./announce.js";
import { addCompletion, ask } from "./completion.js";

const LONGEST_NAME_WORDS = 4;
const ONE_LINE_CHARACTERS = 120;

// A name may have begun several words back, so try each start and offer the longest that has completions.
async function suggestConcepts(text) {
  const clause = text.match(/[^,;]*$/);
  const starts = [...clause[0].matchAll(/\S+/g)].map((word) => clause.index + word.index);
  const tails = starts.slice(-LONGEST_NAME_WORDS).filter((start) => text.length - start >= 2);
  const replies = await Promise.all(tails.map((start) => ask("complete", text.slice(start))));
  const best = replies.findIndex((reply) => reply.completions.length);
  if (best < 0) return [];
  return replies[best].completions.map(({ text: label, name, kind }) => ({
    label,
    hint: label.toLowerCase() === name.toLowerCase() ? kind : `${name} · ${kind}`,
    value: `${text.slice(0, tails[best])}${label} `,
  }));
}

async function suggestPlaces(text) {
  const { places } = await ask("places", text);
  return places.map(({ name }) => ({ label: name, hint: "", value: name }));
}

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

function offerPosition(button, field) {
  button.hidden = false;
  button.addEventListener("click", () =>
    navigator.geolocation.getCurrentPosition(
      ({ coords }) => {
        // To about a kilometre: enough for distances, and the address bar does not give away a home.
        field.value = `${coords.latitude.toFixed(2)},${coords.longitude.toFixed(2)}`;
        field.form.requestSubmit();
      },
      () => announce("The browser did not give its position. Type a city instead."),
    ),
  );
}

const box = document.getElementById("q");
if (box.tagName === "TEXTAREA") {
  submitOnEnter(box);
} else {
  addCompletion(box, suggestConcepts);
  growOnPaste(box);
}

const near = document.getElementById("near");
if (near) {
  addCompletion(near, suggestPlaces, () => near.form.requestSubmit());
  const locate = document.getElementById("locate");
  if (locate && navigator.geolocation) offerPosition(locate, near);
}

if (matchMedia("(max-width: 48rem)").matches) {
  for (const fold of document.querySelectorAll("[data-fold-on-phone]")) fold.open = false;
}
