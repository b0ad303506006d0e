// A list of completions under a text field, after the ARIA combobox pattern.

const PAUSE_MS = 80;

// `suggest(text, caret)` gives options: a `label`, a `hint`, the field's next `value`, and perhaps its `caret`.
export function addCompletion(field, suggest, afterChoice) {
  const list = Object.assign(document.createElement("ul"), { id: `${field.id}-options`, ariaLabel: "Completions" });
  list.setAttribute("role", "listbox");
  field.after(list);
  field.setAttribute("role", "combobox");
  field.setAttribute("aria-autocomplete", "list");
  field.setAttribute("aria-controls", list.id);
  let options = [];
  let active = -1;
  let timer;

  function show(found) {
    options = found;
    list.replaceChildren(...found.map(item));
    list.hidden = !found.length;
    field.setAttribute("aria-expanded", found.length > 0);
    activate(-1);
  }

  function item(option, position) {
    const element = Object.assign(document.createElement("li"), { id: `${list.id}-${position}` });
    element.setAttribute("role", "option");
    element.append(option.label, Object.assign(document.createElement("span"), { textContent: option.hint }));
    element.addEventListener("click", () => choose(option));
    return element;
  }

  function activate(position) {
    active = position;
    [...list.children].forEach((element, at) => element.setAttribute("aria-selected", at === position));
    field.setAttribute("aria-activedescendant", list.children[position]?.id ?? "");
  }

  function choose(option) {
    field.value = option.value;
    if (option.caret) field.setSelectionRange(option.caret, option.caret);
    show([]);
    afterChoice?.();
  }

  field.addEventListener("input", () => {
    const text = field.value;
    activate(-1);
    clearTimeout(timer);
    timer = setTimeout(async () => {
      // Completion is a convenience: if it fails, typing goes on without it.
      const found = await suggest(text, field.selectionStart).catch(() => []);
      if (field.value === text && document.activeElement === field) show(found);
    }, PAUSE_MS);
  });

  field.addEventListener("keydown", (event) => {
    if (list.hidden) return;
    if (["ArrowLeft", "ArrowRight", "Home", "End"].includes(event.key)) return show([]);
    if (event.key === "ArrowDown") activate((active + 1) % options.length);
    else if (event.key === "ArrowUp") activate((active > 0 ? active : options.length) - 1);
    else if (event.key === "Enter" && active >= 0) choose(options[active]);
    else if (event.key === "Escape") show([]);
    else return;
    event.preventDefault();
  });

  field.addEventListener("blur", () => show([]));
  list.addEventListener("mousedown", (event) => event.preventDefault()); // keeps the focus in the field
  show([]);
}
