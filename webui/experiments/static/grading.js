// Grading by keyboard. A button shows as pressed only once the server has stored its grade.
const KEY = "trialsift.graderKey";
const { query, address } = document.getElementById("grading").dataset;
const trials = [...document.querySelectorAll(".pooled")];
const unlock = document.getElementById("unlock");
const problem = document.getElementById("problem");
let grader = null;
let current = 0;
// One at a time, so that a quick correction cannot be overtaken by the grade that it corrects.
let saving = Promise.resolve();

async function send(method, body) {
  const headers = { "Content-Type": "application/json", "X-Grader-Key": localStorage.getItem(KEY) };
  const reply = await fetch(address, { method, headers, body: JSON.stringify({ q: query, ...body }) });
  if (reply.status === 403) {
    localStorage.removeItem(KEY);
    grader = null;
    unlock.hidden = false;
    throw new Error((await reply.json()).error);
  }
  if (!reply.ok) throw new Error(`The server answered ${reply.status}; try again.`);
  return reply;
}

function complain(text) {
  problem.textContent = text;
  problem.hidden = false;
}

const isGraded = (trial) => trial.querySelector("[aria-pressed=true]");

function show(trial, level) {
  for (const button of trial.querySelectorAll("[data-level]")) {
    button.setAttribute("aria-pressed", Number(button.dataset.level) === level);
  }
  const done = trials.filter(isGraded).length;
  document.getElementById("progress").textContent = `${done} of ${trials.length} graded by ${grader}`;
}

function moveTo(position, scroll = true) {
  current = Math.max(0, Math.min(position, trials.length - 1));
  trials.forEach((trial, at) => trial.classList.toggle("current", at === current));
  if (scroll) {
    trials[current].focus({ preventScroll: true });
    trials[current].scrollIntoView({ block: "nearest" });
  }
}

function grade(position, level) {
  if (!grader) return unlock.elements.key.focus();
  const { trial } = trials[position].dataset;
  problem.hidden = true;
  saving = saving
    .then(() => send("PUT", { trial, level }))
    .then(() => show(trials[position], level))
    .catch((error) => complain(`The grade of ${trial} was not saved. ${error.message}`));
  moveTo(position + 1);
}

async function resume() {
  try {
    const own = await (await send("POST", {})).json();
    grader = own.grader;
    unlock.hidden = problem.hidden = true;
    trials.forEach((trial) => show(trial, own.grades[trial.dataset.trial]));
    moveTo(trials.findIndex((trial) => !isGraded(trial)));
  } catch (error) {
    complain(error.message);
  }
}

unlock.addEventListener("submit", (event) => {
  event.preventDefault();
  localStorage.setItem(KEY, unlock.elements.key.value.trim());
  resume();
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
  if (localStorage.getItem(KEY)) resume();
  else unlock.hidden = false;
}
