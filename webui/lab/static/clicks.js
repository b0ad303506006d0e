// Reports which result was opened. Loaded only while an experiment runs.
{
  const { impression, address } = document.currentScript.dataset;

  const report = (event) => {
    const trial = event.target.closest("a")?.closest("[data-nct-id]")?.dataset.nctId;
    const rightButton = event.button === 2;
    if (trial && !rightButton && event.target.closest("a").href.includes(trial)) {
      navigator.sendBeacon(address, new URLSearchParams({ impression, trial }));
    }
  };
  document.addEventListener("click", report);
  document.addEventListener("auxclick", report);
}
