// Grading by keyboard. A button shows as pressed only once the server has stored its grade.
import { Unsaved } from "./unsaved.js";

const KEY = "trialsift.graderKey";
const PATIENCE_MS = 5000;
const RETRY_MS = 2000;
const { query, topic, address } = document.getElementById("grading").dataset;
const trials = [...document.querySelectorAll(".pooled")];
const [unlock, signOut, problem, warning, progress] = ["unlock", "sign-out", "problem", "unsaved", "progress"].map(
  (id) => document.getElementById(id),
);
// These three are of the grader who is signed in. Another tab's sign-in changes none of them.
let key = null;
let grader = null;
let unsaved = null;
// One past the last trial when the grader has reached the end, where a key grades nothing.
let current = 0;
let isSaving = false;

async function send(method, body) {
  const headers = { "Content-Type": "application/json", "X-Grader-Key": key };
  const signal = AbortSignal.timeout(PATIENCE_MS);
  const reply = await fetch(address, { method, headers, signal, body: JSON.stringify({ q: query, ...body }) });
  if (reply.ok) return reply;
  if (reply.status !== 403) throw new Error(`The server answered ${reply.status}.`);
  lock();
  throw new Error((await reply.json()).error);
}

function say(notice, text) {
  if (notice.textContent !== text) notice.textContent = text;
  notice.hidden = !text;
}

const isGraded = (trial) => trial.querySelector("[aria-pressed=true]");

function show(id, level) {
  for (const button of document.querySelectorAll(`[data-trial="${CSS.escape(id)}"] [data-level]`)) {
    button.setAttribute("aria-pressed", Number(button.dataset.level) === level);
  }
  showProgress();
}

function showProgress() {
  const done = trials.filter(isGraded).length;
  const counted = `${done} of ${trials.length} graded by ${grader}`;
  if (!grader) progress.textContent = "Signed out";
  else if (done === trials.length && !unsaved.list().length) progress.textContent = `Done: ${counted}`;
  else progress.textContent = current === trials.length ? `End of the list: ${counted}` : counted;
}

function moveTo(position, scroll = true) {
  current = Math.max(0, Math.min(position, trials.length));
  trials.forEach((trial, at) => trial.classList.toggle("current", at === current));
  if (scroll) {
    trials[current]?.focus({ preventScroll: true });
    trials[current]?.scrollIntoView({ block: "nearest" });
  }
  if (grader) showProgress();
}

function grade(position, level) {
  if (!grader) return unlock.elements.key.focus();
  if (position === trials.length) return;
  unsaved.put(trials[position].dataset.trial, level);
  moveTo(position + 1);
  save();
}

function warn(cause = "") {
  const ids = unsaved.list().map(([id]) => id);
  const own = ids.length ? `Not saved yet: ${ids.join(", ")}. ${cause} This browser keeps them and tries again. ` : "";
  const others = unsaved.elsewhere();
  say(warning, own + (others ? `Unsaved grades of other queries: ${others}. Open those again to save them.` : ""));
}

// One at a time, so that a quick correction cannot be overtaken by the grade that it corrects.
async function save() {
  if (isSaving) return;
  isSaving = true;
  const waiting = unsaved;
  while (grader && unsaved === waiting && waiting.list().length) {
    const [[trial, level]] = waiting.list();
    try {
      await send("PUT", { trial, level });
      waiting.saved(trial, level);
      if (unsaved === waiting && grader) show(trial, level);
    } catch (error) {
      // To the back, so that a grade that is always refused holds up no other.
      waiting.put(trial, new Map(waiting.list()).get(trial) ?? level);
      warn(error.name === "Error" ? error.message : "The server does not answer.");
      await new Promise((resolve) => setTimeout(resolve, RETRY_MS));
    }
  }
  isSaving = false;
  if (grader && unsaved !== waiting) save();
  else warn();
}

async function signIn(given) {
  key = given;
  try {
    const own = await (await send("POST", {})).json();
    localStorage.setItem(KEY, key);
    grader = own.grader;
    unsaved = new Unsaved(grader, topic);
    unlock.hidden = true;
    unlock.reset();
    signOut.hidden = false;
    say(problem, "");
    trials.forEach(({ dataset }) => show(dataset.trial, own.grades[dataset.trial]));
    const waiting = new Map(unsaved.list());
    const next = trials.findIndex((trial) => !isGraded(trial) && !waiting.has(trial.dataset.trial));
    moveTo(next < 0 ? trials.length : next);
    save();
  } catch (error) {
    unlock.hidden = false;
    say(problem, error.message);
  }
}

function lock() {
  if (localStorage.getItem(KEY) === key) localStorage.removeItem(KEY);
  key = grader = null;
  unlock.hidden = false;
  signOut.hidden = true;
  trials.forEach(({ dataset }) => show(dataset.trial, null));
}

unlock.addEventListener("submit", (event) => {
  event.preventDefault();
  signIn(unlock.elements.key.value.trim());
});

signOut?.addEventListener("click", () => {
  lock();
  warn(`Sign in as ${unsaved.grader} to save them.`);
});

// Signing out, or in as another, in one tab holds for all.
addEventListener("storage", (event) => {
  if (event.key === KEY && grader && event.newValue !== key) lock();
});

addEventListener("beforeunload", (event) => {
  if (unsaved?.list().length) event.preventDefault();
});

trials.forEach((trial, position) =>
  trial.addEventListener("click", ({ target }) => {
    if (target.dataset.level) grade(position, Number(target.dataset.level));
    else moveTo(position, false);
  }),
);

document.addEventListener("keydown", (event) => {
  if (!trials.length || event.target.closest("form") || event.ctrlKey || event.metaKey || event.altKey) return;
  if (["0", "1", "2"].includes(event.key) && !event.repeat) grade(current, Number(event.key));
  if (event.key === "j") moveTo(current + 1);
  if (event.key === "k") moveTo(current - 1);
});

if (trials.length) {
  moveTo(0, false);
  if (localStorage.getItem(KEY)) signIn(localStorage.getItem(KEY));
  else unlock.hidden = false;
}
