// Conveniences for the place and the hospital.

import { announce } from "./announce.js";
import { addCompletion } from "./completion.js";
import { all, ask } from "./page.js";

const SOURCES = {
  near: async (q) => (await ask("places", { q })).places.map(({ name }) => name),
  facility: async (q) => (await ask("facilities", { q })).facilities,
};

function offerPosition(button, field) {
  button.hidden = false;
  button.addEventListener("click", () =>
    navigator.geolocation.getCurrentPosition(
      ({ coords }) => {
        // To about a kilometre: enough for distances, and the address bar does not give away a home.
        field.value = `${coords.latitude.toFixed(2)},${coords.longitude.toFixed(2)}`;
        field.form.requestSubmit();
      },
      () => announce("The browser did not give its position. Type a city instead."),
    ),
  );
}

export function addFilters() {
  for (const [id, names] of Object.entries(SOURCES)) {
    const field = document.getElementById(id);
    const suggest = async (text) => (await names(text)).map((name) => ({ label: name, hint: "", value: name }));
    if (field) addCompletion(field, suggest, () => field.form.requestSubmit());
  }
  const locate = document.getElementById("locate");
  if (locate && navigator.geolocation) offerPosition(locate, document.getElementById("near"));
  if (matchMedia("(max-width: 48rem)").matches) {
    for (const fold of all("[data-fold-on-phone]")) fold.open = false;
  }
}
