// The replay dialog.
const REFEREE = -1;
const PLAY_MILLISECONDS = 600;
const dialog = byId("replay");
let shown = null; // {game, replay, ply, seat}, while a replay is open.
let followed = history.state?.followed; // The player whose view the reader chose last.
let playTimer = null;

function seatNamed(game, view) {
  const seat = run.seats.indexOf(view);
  return seat < 0 && view ? game.names.indexOf(knownName(view)) : seat;
}

/** Return the place with the view of the followed player, if it is in that game. */
function following(place) {
  const seat = run?.byNumber.get(Number(place.game))?.names.indexOf(followed);
  return { ...place, view: run?.seats[seat] };
}

function whyNoReplay(game, number) {
  if (game) {
    const result = [describeResult(game), ...game.forfeits.map(describeForfeit)];
    return [...result, `This page has no replay of it. To see one, run: arena replay RUN ${number}`].join("\n");
  }
  const listed = run.games.length < run.stored ? `lists ${grouped(run.games.length)} of the run's` : "has";
  return `There is no such game on this page, which ${listed} ${counted(run.stored, "game")}${byId("live") ? " so far" : ""}.`;
}

function openReplay(place, replay) {
  const game = run.byNumber.get(Number(place.game));
  pause();
  shown = game && replay ? { game, replay, ply: 0, seat: REFEREE } : null;
  byId("title").textContent = game ? `Game ${game.number}: ${pairing(game.names)}` : `Game ${place.game}`;
  byId("no-replay").textContent = shown ? "" : whyNoReplay(game, place.game);
  byId("replayer").hidden = !shown;
  byId("previous-game").disabled = !neighboringGame(-1);
  byId("next-game").disabled = !neighboringGame(1);
  const wasOpen = dialog.open;
  if (!wasOpen) dialog.showModal();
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
function neighboringGame(direction) {
  const inOverview = currentState().isFromForfeits ? forfeitedGames() : run.games;
  const games = "player" in shownView ? gamesOf(shownView) : inOverview;
  const number = Number(placeOf(currentAddress()).game);
  return direction > 0 ? games.find((game) => game.number > number) : games.findLast((game) => game.number < number);
}

function openNeighbor(direction) {
  replaceEntry(addressOf(following(placeOfGame(neighboringGame(direction), shownView.player))));
  showPlace();
}

function moverOf(ply) {
  const seat = shown.replay.movers[ply];
  if (ply <= shown.replay.opening) return `${run.seats[seat]} (opening)`;
  const isStandIn = shown.game.forfeits.some((forfeit) => forfeit.seat === seat && forfeit.ply < ply);
  return run.seats[seat] + (isStandIn ? " (stand-in)" : "");
}

const seenPictures = () => shown.replay.views[shown.seat + 1];
const forfeitsAfter = (ply) => shown.game.forfeits.filter((forfeit) => forfeit.ply === ply);

function moveItem(ply, ...children) {
  const control = button(() => jumpTo(ply), ...children);
  control.tabIndex = -1; // The arrow keys step, and a long game would take hundreds of Tab presses.
  return element("li", "", control);
}

/** Only an author's feedback has what the player printed. Move 0 has the game's other lines. */
const printedAt = (ply) => run.printed?.[shown.game.number]?.[ply];
const printedLine = (ply) => (printedAt(ply) ? [element("small", "printed", printedAt(ply))] : []);

function showPrinted(ply) {
  const hasFailed = forfeitsAfter(ply).length > 0;
  const parts = [
    [ply, `Printed while choosing move ${ply}`, ply > 0],
    [ply + 1, `Printed while choosing move ${ply + 1}, which failed`, hasFailed],
    [0, "The rest of this game's log", hasFailed || ply === 0 || ply === shown.game.moves],
  ];
  byId("printed").replaceChildren(...parts.flatMap(([move, title, isWanted]) => (
    isWanted && printedAt(move) ? [element("h3", "", title), element("pre", "", printedAt(move))] : []
  )));
}

function listMoves() {
  byId("moves").replaceChildren(...seenPictures().flatMap(({ caption }, ply) => {
    const items = forfeitsAfter(ply).map(
      ({ seat, kind }) => moveItem(ply, element("b", "", `${run.seats[seat]} forfeits (${kind})`), ...printedLine(ply + 1)),
    );
    if (!ply) return items;
    const mover = element("span", `seat-${shown.replay.movers[ply]}`, moverOf(ply));
    const move = moveItem(ply, `${ply}. `, mover, ` ${caption}`, ...(forfeitsAfter(ply - 1).length ? [] : printedLine(ply)));
    move.dataset.ply = ply;
    return [move, ...items];
  }));
}

function follow(seat) {
  followed = shown.game.names[seat];
  setSeat(seat);
}

function setSeat(seat) {
  shown.seat = seat;
  if (seat !== REFEREE) followed = shown.game.names[seat];
  all("#viewers button").forEach((node, index) => node.setAttribute("aria-pressed", index - 1 === seat));
  listMoves();
  showMove(shown.ply);
}

function showMove(wanted) {
  const { game, replay, seat } = shown;
  const ply = shown.ply = Math.max(0, Math.min(game.moves, wanted));
  byId("ply").value = ply;
  drawPosition(seenPictures().slice(0, ply + 1), replay.cells);
  const scores = game.names.map((name, own) => element(
    "span", `seat-${own}`, `${name} (${run.seats[own]}) `, element("b", "", shownScore(replay.scores[own][ply])),
  ));
  byId("score").replaceChildren(...scores.flatMap((score) => [" · ", score]).slice(1));

  const move = () => `Move ${ply} of ${game.moves}, ${moverOf(ply)}: ${seenPictures()[ply].caption}.`;
  const failed = forfeitsAfter(ply);
  const ending = failed.length ? `Move ${ply + 1} failed, so ${replay.ending}` : replay.ending;
  const news = ply === game.moves ? ending : failed.map(describeForfeit).join(" ");
  byId("caption").replaceChildren(ply ? move() : "Before the first move.", " ", element("b", "", news));
  showPrinted(ply);

  const list = byId("moves");
  list.querySelector("[aria-current]")?.removeAttribute("aria-current");
  const current = list.querySelector(`[data-ply="${ply}"]`);
  current?.firstChild.setAttribute("aria-current", true);
  list.scrollTop = current ? current.offsetTop - (list.clientHeight - current.offsetHeight) / 2 : 0;
  replaceEntry(addressOf({ game: game.number, move: ply, view: run.seats[seat] }), { followed });
}

function jumpTo(ply) {
  pause();
  showMove(ply);
}

function pause() {
  clearInterval(playTimer);
  playTimer = null;
  byId("play").textContent = "Play";
  byId("caption").setAttribute("aria-live", "polite");
}

function playOrPause() {
  if (playTimer) return pause();
  byId("play").textContent = "Pause";
  byId("caption").setAttribute("aria-live", "off"); // Speech could not keep up.
  if (shown.ply === shown.game.moves) showMove(0);
  playTimer = setInterval(() => {
    showMove(shown.ply + 1);
    if (shown.ply === shown.game.moves) pause();
  }, PLAY_MILLISECONDS);
}

const REPLAY_KEYS = new Map(Object.entries({
  arrowleft: () => jumpTo(shown.ply - 1),
  arrowright: () => jumpTo(shown.ply + 1),
  home: () => jumpTo(0),
  end: () => jumpTo(Infinity),
  v: () => follow(shown.seat + 1 < run.seats.length ? shown.seat + 1 : REFEREE),
  " ": playOrPause,
}));
document.addEventListener("keydown", (event) => {
  const action = shown && REPLAY_KEYS.get(event.key.toLowerCase());
  if (!action || hasModifier(event) || (event.key === " " && event.target.matches("button"))) return;
  event.preventDefault();
  action();
});
byId("ply").addEventListener("input", () => jumpTo(Number(byId("ply").value)));
byId("back").addEventListener("click", REPLAY_KEYS.get("arrowleft"));
byId("forward").addEventListener("click", REPLAY_KEYS.get("arrowright"));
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
