// The page that lists this browser's patients, keeps them, and saves them to files.

import { announce } from "./announce.js";
import { ask, open, stateOf } from "./page.js";
import { add, forget, patient, patients, update, watch } from "./store.js";

const FORMAT = 1;
const MAX_FILE_BYTES = 1_000_000;
const list = document.getElementById("patients");

function download({ label, summary, search, patient: facts, shortlist, looked }) {
  const content = { trialsift_patient: FORMAT, label, summary, search, patient: facts, shortlist, looked };
  const href = URL.createObjectURL(new Blob([JSON.stringify(content, null, 2)], { type: "application/json" }));
  // Not named after the label, which the browser's list of downloads would then hold.
  Object.assign(document.createElement("a"), { href, download: "patient.trialsift.json" }).click();
  URL.revokeObjectURL(href);
}

async function upload(file) {
  const content = file.size > MAX_FILE_BYTES ? null : await file.text().then(JSON.parse).catch(() => null);
  const { trialsift_patient: format, label, summary, search, patient: facts, shortlist, looked } = content ?? {};
  if (format > FORMAT) throw new Error("A later version of trialsift saved that file. Upgrade to open it.");
  const texts = Array.isArray(shortlist) ? [label, summary, search, looked, ...shortlist] : [null];
  if (format !== FORMAT || texts.some((text) => typeof text !== "string")) {
    throw new Error("That is not a patient saved from this page. To read a report, drop it on the search box.");
  }
  const record = { label, summary, search, patient: facts ?? null, shortlist, looked };
  await ask("expand", { state: stateOf(record) });
  add({ ...record, lookedBefore: looked });
}

function row(ref) {
  const element = document.getElementById("patient-row").content.firstElementChild.cloneNode(true);
  const on = (name, type, listener) => element.querySelector(`[name=${name}]`).addEventListener(type, listener);
  element.id = `patient-${ref}`;
  on("label", "input", ({ target }) => update(ref, { label: target.value }));
  on("kept", "change", ({ target }) => update(ref, { kept: target.checked }));
  on("open", "click", () => open(patient(ref)));
  on("save", "click", () => download(patient(ref)));
  on("forget", "click", () => forget(ref));
  return element;
}

// Rows are changed in place, so that the one being typed in keeps its caret.
function render() {
  const records = patients();
  const rows = records.map(({ ref, label, kept, summary, shortlist }) => {
    const element = document.getElementById(`patient-${ref}`) ?? row(ref);
    const field = element.querySelector("[name=label]");
    if (field.value !== label) field.value = label;
    element.querySelector("[name=kept]").checked = kept;
    element.querySelector(".summary").textContent = summary || "No facts";
    element.querySelector(".listed").textContent = shortlist.length ? `${shortlist.length} on the shortlist` : "";
    return element;
  });
  if (rows.length !== list.children.length || rows.some((element, at) => element !== list.children[at])) {
    list.replaceChildren(...rows);
  }
  document.getElementById("no-patients").hidden = rows.length > 0;
}

export function addPatientList() {
  watch(render);
  // The hash is not the row's id, or the browser would take the focus back.
  document.getElementById(`patient-${location.hash.slice(1)}`)?.querySelector("input").focus();
  const chooser = document.getElementById("saved");
  chooser.addEventListener("change", async () => {
    for (const file of chooser.files) await upload(file).catch((error) => announce(error.message));
    chooser.value = "";
  });
}
