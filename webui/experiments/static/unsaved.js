// One grader's grades of one query that the server has yet to store. They outlive the page.
// The query is kept only as its topic id, since its text may describe a patient.
const PREFIX = "trialsift.unsavedGrades.v1";

const read = (name) => JSON.parse(localStorage.getItem(name) ?? "[]");

export class Unsaved {
  constructor(grader, topic) {
    this.grader = grader;
    this.name = `${PREFIX} ${grader} ${topic}`;
  }

  // Pairs of a trial and its grade, in the order to send them.
  list() {
    return read(this.name);
  }

  put(trial, level) {
    this.#write([...this.list().filter(([other]) => other !== trial), [trial, level]]);
  }

  // A correction that was made meanwhile stays.
  saved(trial, level) {
    this.#write(this.list().filter((grade) => grade[0] !== trial || grade[1] !== level));
  }

  // How many this grader has waiting under other queries.
  elsewhere() {
    const isOther = (name) => name.startsWith(`${PREFIX} ${this.grader} `) && name !== this.name;
    return Object.keys(localStorage).filter(isOther).flatMap(read).length;
  }

  #write(grades) {
    if (grades.length) localStorage.setItem(this.name, JSON.stringify(grades));
    else localStorage.removeItem(this.name);
  }
}
