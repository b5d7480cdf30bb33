// One position of a game, with its scores and its caption. The replay dialog and the show share it.
// What is shown is an object {game, replay, ply, seat}.
const REFEREE = -1;
const picturesOf = ({ replay, seat }) => replay.views[seat + 1];
const forfeitsAfter = ({ game }, ply) => game.forfeits.filter((forfeit) => forfeit.ply === ply);

function chaptersOf(shown) {
  const pictures = picturesOf(shown);
  return pictures.flatMap(({ chapter }, ply) => (chapter && chapter !== pictures[ply - 1]?.chapter ? [{ chapter, ply }] : []));
}

function moverOf({ game, replay }, ply) {
  const seat = replay.movers[ply];
  if (ply <= replay.opening) return `${game.names[seat]} (opening)`;
  const isStandIn = game.forfeits.some((forfeit) => forfeit.seat === seat && forfeit.ply < ply);
  return game.names[seat] + (isStandIn ? " (stand-in)" : "");
}

/** With `hidesEnd`, nothing tells how the game goes on. */
function drawStage(shown, hidesEnd = false) {
  const { game, replay, ply } = shown;
  const pictures = picturesOf(shown);
  drawPosition(pictures.slice(0, ply + 1), replay.cells, game.names);
  drawGraph(replay.scores, ply, hidesEnd ? ply : game.moves, chaptersOf(shown));
  byId("score").replaceChildren(...shownScores(replay.scores.map((own) => own[ply])).map((score, seat) => element(
    "li", "", swatch(seat), element("span", "who", element("span", "", game.names[seat]), " ", element("small", "", run.seats[seat])), " ", element("b", "", score),
  )));

  const { caption, chapter } = pictures[ply];
  const move = () => `Move ${ply}${hidesEnd ? "" : ` of ${game.moves}`}, ${moverOf(shown, ply)}: ${caption || "moved"}.`;
  const failed = forfeitsAfter(shown, ply);
  const ending = failed.length ? `Move ${ply + 1} failed, so ${replay.ending}` : replay.ending;
  const news = ply === game.moves ? ending : failed.map(describeForfeit).join(" ");
  const label = chapter ? [element("span", "chapter", chapter), " "] : [];
  fill(byId("caption"), ...label, ply ? move() : "Before the first move.", " ", element("b", "", news));
}
