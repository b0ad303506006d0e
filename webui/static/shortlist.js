// The shortlist: trial ids in this browser's storage, and nothing about the patient.

import { announce } from "./announce.js";

const KEY = "trialsift.shortlist.v1";
const holder = document.getElementById("shortlist");
const link = holder.firstElementChild;
const keepButtons = document.querySelectorAll("[data-keep]");

function stored() {
  return (localStorage.getItem(KEY) ?? "").split(" ").filter(Boolean);
}

function store(ids) {
  localStorage.setItem(KEY, ids.join(" "));
  render();
}

function render() {
  const ids = stored();
  for (const button of keepButtons) {
    button.hidden = false;
    button.setAttribute("aria-pressed", ids.includes(button.dataset.keep));
  }
  // A link holds its parameters in its address; beside a note it is a button, and holds them in its value.
  const property = link.tagName === "A" ? "search" : "value";
  const parameters = new URLSearchParams(link[property]);
  parameters.delete("id");
  for (const id of ids) parameters.append("id", id);
  link[property] = parameters.toString();
  link.querySelector(".tally").textContent = ids.length;
  link.hidden = false;
}

function toggle(id) {
  const ids = stored();
  if (ids.includes(id)) store(ids.filter((other) => other !== id));
  else if (ids.length < holder.dataset.limit) store([...ids, id]);
  else announce(`The shortlist is full at ${holder.dataset.limit} trials. Remove one first.`);
}

for (const button of keepButtons) button.addEventListener("click", () => toggle(button.dataset.keep));

for (const control of document.querySelectorAll("[data-drop]")) {
  const dropped = control.dataset.drop.split(" ");
  control.addEventListener("click", () => store(stored().filter((id) => !dropped.includes(id))));
}

const printButton = document.getElementById("print");
if (printButton) {
  printButton.hidden = false;
  printButton.addEventListener("click", () => print());
}

// Another tab may change the list, and Back may bring a page from before a change.
addEventListener("storage", render);
addEventListener("pageshow", render);
render();

// A bookmark of the shortlist's page names no trials, so ask again with the stored ones.
if (document.getElementById("empty-shortlist") && stored().length && link.href) location.replace(link.href);
