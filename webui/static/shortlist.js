// The patient's shortlist: its buttons, and the pages that list it.

import { announce } from "./announce.js";
import { all, changed, page, post, stateOf } from "./page.js";
import { patient, patients, suggest, update, watch } from "./store.js";

const stored = () => patient(page.ref).shortlist;

function render() {
  const ids = stored();
  for (const button of all("[data-keep]")) {
    button.hidden = false;
    button.setAttribute("aria-pressed", ids.includes(button.dataset.keep));
  }
  for (const button of all("[data-drop], [data-print]")) button.hidden = false;
  const link = document.querySelector("#shortlist > *");
  if (!link) return;
  // A link holds its parameters in its address, and a button that posts holds them in its value.
  const property = link.tagName === "A" ? "search" : "value";
  link[property] = changed(link[property], { id: ids });
  link.querySelector(".tally").textContent = ids.length;
  link.parentElement.hidden = false;
}

function toggle(id) {
  const ids = stored();
  if (ids.includes(id)) drop([id]);
  else if (ids.length < page.shortlist_limit) update(page.ref, { shortlist: [...ids, id] });
  else announce(`The shortlist is full at ${page.shortlist_limit} trials. Remove one first.`);
}

function drop(ids) {
  update(page.ref, { shortlist: stored().filter((id) => !ids.includes(id)) });
}

// The list is fetched into the page, so that Back never leads to an earlier one.
async function refresh() {
  const listed = document.getElementById("listed");
  const id = stored();
  if (listed.dataset.ids === id.join(" ")) return;
  listed.inert = true;
  const body = new URLSearchParams({ state: changed(page.state, { id }) });
  const text = await fetch(location.pathname, { method: "POST", body }).then((reply) => reply.text(), () => "");
  if (stored().join() !== id.join()) return;
  const fresh = new DOMParser().parseFromString(text, "text/html").getElementById("listed");
  const failure = "The list has changed and cannot be fetched just now. Reload this page in a minute.";
  const place = document.getElementById("listed");
  if (fresh) place.replaceWith(fresh);
  else Object.assign(place, { textContent: failure, inert: false }).removeAttribute("data-ids");
  if (!page.is_posted) history.replaceState(null, "", `?${changed(location.search, { id })}`);
  render();
}

// A new tab has no patients until the others have answered.
function openLatest() {
  const [latest] = patients();
  if (latest) post(location.pathname, changed(stateOf(latest), { ref: latest.ref, id: latest.shortlist }));
}

export function addShortlist() {
  const listed = document.getElementById("listed");
  if (listed) {
    const ids = listed.dataset.ids.split(" ").filter(Boolean);
    // A bookmark of the bare page means the latest patient's list; a colleague's link brings its own.
    if (page.is_bare) return watch(openLatest);
    if (ids.length) suggest(page.ref, { shortlist: ids });
    watch(refresh);
  }
  watch(render);
  document.addEventListener("click", ({ target }) => {
    const { keep, drop: dropped, print: prints } = target.closest("button")?.dataset ?? {};
    if (keep) toggle(keep);
    if (dropped) drop(dropped.split(" "));
    if (prints !== undefined) print();
  });
}
