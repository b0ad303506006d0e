// The patients of this browser: the one place that holds their searches, labels and shortlists.
//
// They are in session storage, which ends with the tab, and open tabs tell each other of every change.
// Only a patient whom the user keeps is also in local storage. Each field carries the time of its last
// change, so that copies merge in any order.

import { announce } from "./announce.js";

const KEY = "trialsift.patients.v1";
const BLANK = { label: "", kept: false, summary: "", search: "", patient: null, shortlist: [], looked: "", lookedBefore: "" };
const listeners = [];
let channel;

function merged(...copies) {
  const entries = {};
  for (const [ref, fields] of copies.flatMap(Object.entries)) {
    const entry = (entries[ref] ??= {});
    for (const [name, stamped] of Object.entries(fields)) {
      if (!entry[name] || stamped[0] > entry[name][0]) entry[name] = stamped;
    }
  }
  return entries;
}

function load() {
  return merged(...[sessionStorage, localStorage].map((storage) => JSON.parse(storage.getItem(KEY) ?? "{}")));
}

function save(entries) {
  // That a patient is no longer kept must last too, or a sleeping tab would bring them back.
  const lasting = Object.entries(entries)
    .filter(([, { kept }]) => kept)
    .map(([ref, fields]) => [ref, fields.kept[1] ? fields : { kept: fields.kept }]);
  try {
    sessionStorage.setItem(KEY, JSON.stringify(entries));
    if (lasting.length) localStorage.setItem(KEY, JSON.stringify(Object.fromEntries(lasting)));
  } catch {
    announce("This browser has no room for the change. Forget some patients, under Patients.");
  }
  for (const listener of listeners) listener();
}

function record(ref, fields = {}) {
  const values = Object.entries(fields).map(([name, [, value]]) => [name, value]);
  return { ...BLANK, ...Object.fromEntries(values), ref, opened: fields.search?.[0] ?? 0 };
}

export function patient(ref) {
  return record(ref, load()[ref]);
}

// The latest first.
export function patients() {
  return Object.entries(load())
    .map(([ref, fields]) => record(ref, fields))
    .filter(({ summary, shortlist }) => summary || shortlist.length)
    .sort((one, other) => other.opened - one.opened);
}

function write(ref, values, stamp) {
  const entries = load();
  const stamped = Object.entries(values).map(([name, value]) => [name, [stamp(entries[ref]?.[name]?.[0] ?? 0), value]]);
  const changed = merged(entries, { [ref]: Object.fromEntries(stamped) });
  save(changed);
  channel?.postMessage({ entries: changed });
}

export function update(ref, values) {
  write(ref, values, (last) => Math.max(Date.now(), last + 1));
}

// For the fields that no tab has set.
export function suggest(ref, values) {
  write(ref, values, () => 0);
}

export function forget(ref) {
  const { kept, ...visiting } = BLANK;
  update(ref, patient(ref).kept ? BLANK : visiting);
}

export function add(values) {
  const bytes = crypto.getRandomValues(new Uint8Array(4));
  update([...bytes].map((byte) => byte.toString(16).padStart(2, "0")).join(""), values);
}

// Now, after each change in any tab, and when Back brings the page from before a change.
export function watch(listener) {
  listeners.push(listener);
  listener();
}

function join() {
  channel = new BroadcastChannel(KEY);
  channel.onmessage = ({ data }) => {
    const entries = merged(load(), data.entries);
    if (data.isNew) channel.postMessage({ entries });
    save(entries);
  };
  channel.postMessage({ entries: load(), isNew: true });
}

join();
addEventListener("pagehide", () => {
  channel.close();
  channel = null;
});
addEventListener("pageshow", ({ persisted }) => {
  if (!persisted) return;
  join();
  save(load());
});

// Version 0.1 had one shortlist, which belonged to no patient.
const ONLY_SHORTLIST = "trialsift.shortlist.v1";
const earlier = localStorage.getItem(ONLY_SHORTLIST);
if (earlier) add({ label: "Earlier shortlist", kept: true, shortlist: earlier.split(" ") });
localStorage.removeItem(ONLY_SHORTLIST);
