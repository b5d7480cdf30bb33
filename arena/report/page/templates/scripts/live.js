// An unfinished run's page reloads itself, once the reader has been still for a moment.
const RELOAD_MILLISECONDS = 5000;
const STILL_MILLISECONDS = 2000;
const STILL_MILLISECONDS_IN_A_REPLAY = 15000;
const SILENT_SECONDS = 300;
let isHeld = history.state?.isHeld ?? false;

function showHold() {
  byId("hold").textContent = isHeld ? "Start reloading" : "Stop reloading";
}

const ageInSeconds = () => Math.max(0, (Date.now() - Date.parse(byId("age").dateTime)) / 1000);

function showAge() {
  const seconds = ageInSeconds();
  const [unit, length] = [["day", 86400], ["hour", 3600], ["minute", 60]].find((each) => seconds >= each[1]) ?? ["second", 1];
  byId("age").textContent = `updated ${counted(Math.floor(seconds / length), unit)} ago`;
}

function keepReloading() {
  const opened = Date.now();
  let lastInput = opened;
  for (const kind of ["keydown", "pointerdown", "wheel", "touchmove", "scroll", "input"]) {
    addEventListener(kind, () => { lastInput = Date.now(); }, { passive: true });
  }
  showHold();
  showAge();
  // A run that is killed cannot say so, and only the age of the page on disk shows it.
  if (ageInSeconds() > SILENT_SECONDS && byId("live").classList.contains("playing")) {
    byId("live").classList.remove("playing");
    byId("state").textContent = "No news, so it may have stopped";
  }
  byId("hold").addEventListener("click", () => {
    isHeld = !isHeld;
    showHold();
  });
  const timer = setInterval(() => {
    showAge();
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
