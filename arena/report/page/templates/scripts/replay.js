// The replay dialog.
const PLAY_MILLISECONDS = 600;
const dialog = byId("replay");
let shown = null; // As in stage.js, while a replay is open.
let followed = history.state?.followed; // The player whose view the reader chose last.
let playTimer = null;

function seatNamed(game, view) {
  const seat = run.seats.indexOf(view);
  return seat < 0 && view ? game.names.indexOf(knownName(view)) : seat;
}

/** Return the place with the view of the followed player, if it is in that game. */
function following(place) {
  const seat = run && gameAt(place)?.names.indexOf(followed);
  return { ...place, view: run?.seats[seat] };
}

function whyNoReplay(game, { id }) {
  if (game) {
    const result = [describeResult(game), ...game.forfeits.map(describeForfeit)];
    return [...result, `This page has no replay of it. To see one, run: arena replay RUN ${game.number}`].join("\n");
  }
  if (id) return "The game that this link is for is no longer on this page. A newer edition has replaced it.";
  const held = run.games.length < run.stored ? `lists ${grouped(run.games.length)} of the run's` : "has";
  return `There is no such game on this page, which ${held} ${counted(run.stored, "game")}${byId("live") ? " so far" : ""}.`;
}

function openReplay(place, replay) {
  const game = gameAt(place);
  pause();
  shown = game && replay ? { game, replay, ply: 0, seat: REFEREE } : null;
  fill(byId("title"), game ? `Game ${game.number}: ${pairing(game.names)}` : `Game ${place.game}`);
  fill(byId("no-replay"), shown ? "" : whyNoReplay(game, place));
  byId("replayer").hidden = !shown;
  byId("previous-game").disabled = !neighboringGame(game, -1);
  byId("next-game").disabled = !neighboringGame(game, 1);
  const wasOpen = dialog.open;
  if (!wasOpen) dialog.showModal();
  if (game && !shown) replaceEntry(addressOf({ game: game.number, id: game.id }));
  if (!shown) return;
  byId("ply").max = game.moves;
  byId("viewers").replaceChildren(
    ...["referee", ...run.seats].map((name, index) => button(() => follow(index - 1), name)),
  );
  drawLegend(replay);
  shown.ply = Math.trunc(Number(place.move)) || 0;
  setSeat(seatNamed(game, place.view));
  if (!wasOpen || document.activeElement.disabled) byId("title").focus();
}

function closeReplay() {
  pause();
  shown = null;
  dialog.close();
}

/** Return the game before or after this one in the list behind the replay. */
function neighboringGame(game, direction) {
  const inOverview = currentState().isFromForfeits ? forfeitedGames() : run.games;
  const games = "player" in shownView ? gamesOf(shownView) : inOverview;
  if (games.includes(game)) return games[games.indexOf(game) + direction];
  return direction > 0 ? games.find(({ number }) => number > game?.number) : games.findLast(({ number }) => number < game?.number);
}

function openNeighbor(direction) {
  const game = neighboringGame(gameAt(placeOf(currentAddress())), direction);
  replaceEntry(addressOf(following(placeOfGame(game, shownView.player))));
  showPlace();
}

function follow(seat) {
  followed = shown.game.names[seat];
  setSeat(seat);
}

function setSeat(seat) {
  shown.seat = seat;
  if (seat !== REFEREE) followed = shown.game.names[seat];
  all("#viewers button").forEach((node, index) => node.setAttribute("aria-pressed", index - 1 === seat));
  listMoves(shown);
  showMove(shown.ply);
}

function showMove(wanted) {
  const { game, seat } = shown;
  byId("ply").value = shown.ply = Math.max(0, Math.min(game.moves, wanted));
  drawStage(shown);
  showPrinted(shown);
  markMove(shown);
  replaceEntry(addressOf({ game: game.number, id: game.id, move: shown.ply, view: run.seats[seat] }), { followed });
}

function jumpTo(ply) {
  pause();
  showMove(ply);
}

function pause() {
  clearTimeout(playTimer);
  playTimer = null;
  byId("play").textContent = "Play";
  byId("caption").setAttribute("aria-live", "polite");
}

function playOrPause() {
  if (playTimer) return pause();
  byId("play").textContent = "Pause";
  byId("caption").setAttribute("aria-live", "off"); // Speech could not keep up.
  if (shown.ply === shown.game.moves) showMove(0);
  playTimer = setTimeout(function goOn() {
    showMove(shown.ply + 1);
    if (shown.ply === shown.game.moves) pause();
    else playTimer = setTimeout(goOn, PLAY_MILLISECONDS / speed());
  }, PLAY_MILLISECONDS / speed());
}

const [moveOn, moveBack] = [() => jumpTo(shown.ply + 1), () => jumpTo(shown.ply - 1)];
document.addEventListener("keydown", keyListener(() => shown, {
  arrowleft: moveBack,
  arrowright: moveOn,
  home: () => jumpTo(0),
  end: () => jumpTo(Infinity),
  "[": () => jumpTo(chaptersOf(shown).findLast(({ ply }) => ply < shown.ply)?.ply ?? shown.ply),
  "]": () => jumpTo(chaptersOf(shown).find(({ ply }) => ply > shown.ply)?.ply ?? shown.ply),
  v: () => follow(shown.seat + 1 < run.seats.length ? shown.seat + 1 : REFEREE),
  " ": playOrPause,
}));
for (const id of ["ply", "chapters"]) byId(id).addEventListener("input", () => jumpTo(Number(byId(id).value)));
byId("graph").querySelector("svg").addEventListener("click", ({ clientX, currentTarget }) => {
  const { left, width } = currentTarget.getBoundingClientRect();
  if (shown) jumpTo(Math.round((shown.game.moves * (clientX - left)) / width));
});
byId("back").addEventListener("click", moveBack);
byId("forward").addEventListener("click", moveOn);
byId("play").addEventListener("click", playOrPause);
byId("previous-game").addEventListener("click", () => openNeighbor(-1));
byId("next-game").addEventListener("click", () => openNeighbor(1));
byId("close").addEventListener("click", () => dialog.close());

// A drag that starts inside and ends on the backdrop is no click on it.
let startedOnBackdrop = false;
dialog.addEventListener("pointerdown", ({ clientX: x, clientY: y }) => {
  const { left, right, top, bottom } = dialog.getBoundingClientRect();
  startedOnBackdrop = x < left || x > right || y < top || y > bottom;
});
dialog.addEventListener("click", (event) => {
  if (startedOnBackdrop && event.target === dialog) dialog.close();
  // After a pointer's click, Space should play, and not press that button again.
  if (event.detail && event.target.closest("button")) byId("title").focus({ preventScroll: true });
});

// However the reader closes it, the address follows.
dialog.addEventListener("close", () => {
  if (dialog.open || isOpening || !("game" in placeOf(currentAddress()))) return;
  closeReplay();
  savePending();
  if (currentState().behind) history.back();
  else history.replaceState({}, "", "#");
});
