// What the server says of this page (see pages/records.py), and the ways to ask it for more.

export const page = JSON.parse(document.getElementById("page-state").textContent);

export const root = document.documentElement.dataset.root;

export function all(selector, within = document) {
  return [...within.querySelectorAll(selector)];
}

// A query string with other values. A list repeats its name, and an empty one drops it.
export function changed(search, changes) {
  const parameters = new URLSearchParams(search);
  for (const [name, values] of Object.entries(changes)) {
    parameters.delete(name);
    for (const value of [values].flat()) parameters.append(name, value);
  }
  return parameters.toString();
}

// A stored patient's search, as the server takes it.
export function stateOf({ search, patient }) {
  return changed(search, { patient: patient ? JSON.stringify(patient) : [] });
}

// Before the page has loaded, this takes its place in the history.
export function post(action, state) {
  const form = Object.assign(document.createElement("form"), { method: "post", action, hidden: true });
  form.append(Object.assign(document.createElement("input"), { name: "state", value: state }));
  document.body.append(form);
  form.submit();
}

export function open(record, changes = {}) {
  const isSearchable = record.search || record.patient;
  const state = changed(stateOf(record), { ref: record.ref, id: isSearchable ? [] : record.shortlist, ...changes });
  post(`${root}/${isSearchable ? "search" : "shortlist"}`, state);
}

// Posted, so that what is typed stays out of any proxy's log.
export async function ask(path, fields) {
  const reply = await fetch(`${root}/api/${path}`, { method: "POST", body: new URLSearchParams(fields) });
  const answer = await reply.json();
  if (!reply.ok) throw new Error(answer.error);
  return answer;
}
