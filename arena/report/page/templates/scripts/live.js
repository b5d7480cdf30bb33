// An unfinished run's page reloads itself, once the reader has been still for a moment.
const RELOAD_MILLISECONDS = 5000;
const STILL_MILLISECONDS = { overview: 2000, replay: 15000 };

function keepReloading() {
  const opened = Date.now();
  let lastInput = 0;
  let isHeld = false;
  for (const kind of ["keydown", "pointerdown", "wheel", "touchmove", "input"]) {
    addEventListener(kind, () => { lastInput = Date.now(); }, { passive: true });
  }
  byId("hold").addEventListener("click", () => {
    isHeld = !isHeld;
    byId("hold").textContent = isHeld ? "Start reloading" : "Stop reloading";
    byId("live").querySelector("span").hidden = isHeld;
  });
  const timer = setInterval(() => {
    const still = dialog.open ? Date.now() - Math.max(lastInput, opened) >= STILL_MILLISECONDS.replay
      : Date.now() - lastInput >= STILL_MILLISECONDS.overview;
    const isBusy = isHeld || playTimer || isOpening || document.hidden || !still;
    if (isBusy || Date.now() - opened < RELOAD_MILLISECONDS) return;
    clearInterval(timer);
    remember({ followed, query: byId("query").value });
    savePending();
    location.reload();
  }, 500);
}

if (byId("live")) keepReloading();
