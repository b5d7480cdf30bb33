// An unfinished run's page reloads itself, once the reader has been still for a moment.
const RELOAD_MILLISECONDS = 5000;
const STILL_MILLISECONDS = 2000;
const STILL_MILLISECONDS_IN_A_REPLAY = 15000;
let isHeld = history.state?.isHeld ?? false;

function showHold() {
  byId("hold").textContent = isHeld ? "Start reloading" : "Stop reloading";
  byId("live").querySelector("span").hidden = isHeld;
}

function keepReloading() {
  const opened = Date.now();
  let lastInput = opened;
  for (const kind of ["keydown", "pointerdown", "wheel", "touchmove", "scroll", "input"]) {
    addEventListener(kind, () => { lastInput = Date.now(); }, { passive: true });
  }
  showHold();
  byId("hold").addEventListener("click", () => {
    isHeld = !isHeld;
    showHold();
  });
  const timer = setInterval(() => {
    const isStill = Date.now() - lastInput >= (dialog.open ? STILL_MILLISECONDS_IN_A_REPLAY : STILL_MILLISECONDS);
    const isBusy = isHeld || playTimer || isOpening || document.hidden || !isStill;
    if (isBusy || Date.now() - opened < RELOAD_MILLISECONDS) return;
    clearInterval(timer);
    remember({ query: byId("query").value });
    savePending();
    location.reload();
  }, 500);
}

if (byId("live")) keepReloading();
