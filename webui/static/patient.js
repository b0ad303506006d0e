// Ties the page to its patient in the store.

import { all, ask, changed, open, page, post, root, stateOf } from "./page.js";
import { patient, patients, suggest, update, watch } from "./store.js";

const OTHER_TABS_MS = 400;
const READING = { q: [], arm: [], remove: [], choose: [] };

// The address names a patient and holds no facts, as in a new tab. The store, or another tab, has them.
function restore() {
  const stored = () => patient(page.ref).patient || patient(page.ref).search.match(/(^|&)q=/);
  if (stored()) return post(location.href, changed(stateOf(patient(page.ref)), { ref: page.ref }));
  watch(() => stored() && location.reload());
  setTimeout(() => (document.getElementById("not-here").hidden = false), OTHER_TABS_MS);
}

function remember() {
  if (!document.getElementById("results")) return suggest(page.ref, page.record);
  const { looked } = patient(page.ref);
  const look = page.data_date > looked ? { looked: page.data_date, lookedBefore: looked } : {};
  update(page.ref, { ...page.record, ...look });
}

// Other text is taken for another patient. One click mends that; the opposite mistake would go unseen.
function offerEarlier(notice, earlier) {
  const filters = changed(earlier.search, READING);
  if (!filters && !earlier.shortlist.length) return;
  notice.hidden = false;
  notice.querySelector("button").addEventListener("click", () => {
    const shortlist = [...new Set([...earlier.shortlist, ...patient(page.ref).shortlist])];
    update(page.ref, { shortlist: shortlist.slice(0, page.shortlist_limit) });
    post(`${root}/search`, `${page.state}&${filters}`);
  });
}

async function tellWhatIsNew(notice, record) {
  const since = record.lookedBefore;
  const { total } = await ask("search", { state: changed(stateOf(record), { since, size: 0 }) });
  const day = new Date(since).toLocaleDateString("en-GB", { dateStyle: "medium", timeZone: "UTC" });
  const trials = total === 1 ? "1 trial is" : `${total || "No"} trials are`;
  notice.firstElementChild.textContent = `${trials} new or reopened since your last look, at the data of ${day}.`;
  const button = notice.querySelector("button");
  button.hidden = !total;
  button.addEventListener("click", () => open(record, { since }));
  notice.hidden = false;
}

// A button that posts cannot open in a new tab. Its address can, and the new tab then asks the store.
function letOpenInTabs(button) {
  const link = Object.assign(document.createElement("a"), { href: button.formAction, className: button.className });
  link.append(...button.childNodes);
  const { form } = button;
  button.replaceWith(link);
  form.append(button);
  link.addEventListener("click", (event) => {
    if (event.ctrlKey || event.metaKey || event.shiftKey) return;
    event.preventDefault();
    form.requestSubmit(button);
  });
}

function show() {
  const { label, kept } = patient(page.ref);
  for (const element of all("[data-label]")) element.textContent = label;
  for (const element of all("[data-kept]")) element.textContent = kept ? "Kept in this browser" : "Keep this patient";
}

// False if the page is about to give way to another.
export function attach() {
  if (page.lacks_facts) return restore(), false;
  if (page.must_be_posted) return post(page.address, page.state), false;
  // So that a reload finds the same patient, when the address came from elsewhere.
  if (page.address && !page.is_posted) history.replaceState(null, "", page.address + location.hash);
  if (!page.record) return true;

  const earlier = patient(page.ref).summary ? null : patients()[0];
  remember();
  watch(show);
  all("button[data-trial]").forEach(letOpenInTabs);
  const [same, news] = ["same-patient", "news"].map((id) => document.getElementById(id));
  if (same && earlier && sessionStorage.getItem("trialsift.retyped") === earlier.ref) offerEarlier(same, earlier);
  sessionStorage.removeItem("trialsift.retyped");
  document.querySelector("form.search").addEventListener("submit", () => sessionStorage.setItem("trialsift.retyped", page.ref));
  const record = patient(page.ref);
  const isOnlyNews = new URLSearchParams(page.state).has("since");
  if (news && record.kept && record.lookedBefore && !isOnlyNews) tellWhatIsNew(news, record).catch(() => {});
  return true;
}
