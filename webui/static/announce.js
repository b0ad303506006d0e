// A short message, on the screen and to screen readers.

const SHOWN_MS = 5000;
let timer;

export function announce(message) {
  const element = document.getElementById("announcement");
  element.textContent = message;
  clearTimeout(timer);
  timer = setTimeout(() => element.replaceChildren(), SHOWN_MS);
}
