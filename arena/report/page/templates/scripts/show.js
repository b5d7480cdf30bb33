// The show. Its steps come from show.py, and a part with data-from stays hidden until that step.
const GAME_MILLISECONDS = 25000;
const MOVE_MILLISECONDS = [70, 1200];
const [START_MILLISECONDS, END_MILLISECONDS] = [1500, 3000];
const presentation = byId("show-parts").content.firstElementChild;
const steps = all("#steps li", presentation);
let step = 0;
let showTimer = null;
let isGamePaused = false;

function setShowing(isShowing) {
  document.documentElement.classList.toggle("showing", isShowing);
  if (isShowing) {
    document.body.append(presentation);
    presentation.focus();
    if (steps.length) showStep(currentState().step ?? 0); // A reload keeps it, and a link does not.
  } else if (presentation.isConnected) {
    clearTimeout(showTimer);
    byId("replayer").prepend(byId("stage"));
    presentation.remove();
  }
}

function showHeading() {
  const { heading, shows } = steps[step].dataset;
  const pace = isGamePaused ? " · paused" : speed() === 1 ? "" : ` · ${speed()}×`;
  byId("show-heading").textContent = heading + (shows === "game" ? pace : "");
}

async function showStep(wanted) {
  const direction = wanted < step ? -1 : 1;
  const own = step = Math.max(0, Math.min(steps.length - 1, wanted));
  const { dataset, textContent } = steps[step];
  clearTimeout(showTimer);
  replaceEntry("#show", { step });
  const replay = dataset.shows === "game" && await readReplay(Number(dataset.game));
  if (own !== step || !presentation.isConnected) return; // The presenter has gone on meanwhile.
  if (replay === null) return showStep(step + direction); // The game is too large for the page.

  isGamePaused = false;
  showHeading();
  byId("show-news").textContent = textContent;
  byId("show-back").disabled = step === 0;
  byId("show-next").disabled = step === steps.length - 1;
  presentation.dataset.shows = dataset.shows;
  for (const node of all("[data-screen]")) node.hidden = node.dataset.screen !== dataset.shows;
  for (const node of all("[data-from]")) {
    node.hidden = node.dataset.from > step;
    node.classList.toggle("new", step > 0 && Number(node.dataset.from) === step);
  }
  for (const node of all("[data-winner-from]")) node.classList.toggle("winner", node.dataset.winnerFrom <= step);
  for (const node of all("[data-match]")) node.classList.toggle("next", Number(node.dataset.match) === step + 2);
  // A large round that is over makes room for the rest of the bracket.
  for (const round of all(".bracket > div", presentation)) {
    const matches = all("[data-match]", round);
    round.hidden = matches.length > 8 && matches.every((node) => node.dataset.match < step);
  }
  const match = (number) => presentation.querySelector(`[data-match="${number}"]`);
  (match(step || 2) ?? presentation.querySelector(".new"))?.scrollIntoView({ block: "center", inline: "center" });
  if (replay) playInShow({ game: run.byNumber.get(Number(dataset.game)), replay, ply: 0, seat: REFEREE });
}

function playInShow(shown) {
  const [fastest, slowest] = MOVE_MILLISECONDS;
  const pace = Math.max(fastest, Math.min(slowest, GAME_MILLISECONDS / shown.game.moves));
  const draw = () => {
    drawStage(shown, true);
    const wait = shown.ply === shown.game.moves ? END_MILLISECONDS : shown.ply ? pace / speed() : START_MILLISECONDS;
    showTimer = setTimeout(goOn, wait);
  };
  const goOn = () => {
    if (isGamePaused) showTimer = setTimeout(goOn, 100);
    else if (shown.ply++ < shown.game.moves) draw();
    else showStep(step + 1);
  };
  presentation.querySelector("[data-screen=game]").append(byId("stage"));
  byId("caption").setAttribute("aria-live", "off"); // Speech could not keep up.
  clearTimeout(showTimer);
  draw();
}

const [stepOn, stepBack] = [() => showStep(step + 1), () => showStep(step - 1)];
// A key that is held down would race through the results. A presenter's remote sends the page keys.
document.addEventListener("keydown", keyListener((event) => presentation.isConnected && steps.length && !event.repeat, {
  " ": stepOn, enter: stepOn, arrowright: stepOn, pagedown: stepOn,
  arrowleft: stepBack, pageup: stepBack,
  home: () => showStep(0),
  p: () => { isGamePaused = !isGamePaused; },
  f: () => (document.fullscreenElement ? document.exitFullscreen() : document.documentElement.requestFullscreen()),
}));
document.addEventListener("keydown", () => presentation.isConnected && steps.length && showHeading());
for (const [id, action] of [["show-next", stepOn], ["show-back", stepBack]]) {
  presentation.querySelector(`#${id}`)?.addEventListener("click", () => {
    presentation.focus(); // Then Space goes on, whichever button was last.
    action();
  });
}
