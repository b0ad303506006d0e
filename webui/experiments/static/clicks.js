// Reports which result was opened. Loaded only while an experiment runs.
{
  const { impression, address } = document.currentScript.dataset;
  const RIGHT_BUTTON = 2;

  const report = (event) => {
    // Beside a pasted note, the way to a trial is a button that posts the note.
    const trial = event.target.closest("a, [formaction]")?.closest("[data-nct-id]")?.dataset.nctId;
    if (trial && event.button !== RIGHT_BUTTON) {
      navigator.sendBeacon(address, new URLSearchParams({ impression, trial }));
    }
  };
  document.addEventListener("click", report);
  document.addEventListener("auxclick", report);
}
