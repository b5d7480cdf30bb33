// Lists of games, each with its result and a link to its replay.
function resultOf(game, seat) {
  const own = game.points[seat];
  return own === 1 ? "win" : own < Math.max(...game.points) ? "loss" : "draw";
}

const resultFor = (game, name) => resultOf(game, game.names.indexOf(name));
const forfeitOf = (game, name) => game.forfeits.find(({ seat }) => game.names[seat] === name);
const forfeitedGames = () => run.games.filter((game) => game.forfeits.length);
const pairing = (names) => names.join(names.length > 2 ? ", " : " against ");

const ORDINALS = ["first", "second", "third", "fourth", "fifth", "sixth", "seventh", "eighth"];
const PLACES = ["1st", "2nd", "3rd", "4th", "5th", "6th", "7th", "8th"];

/** Say how a game went for a seat, as in "won as red against bayes, 25 to 7". */
function describeFor(game, seat) {
  const scores = shownScores(game.scores);
  const others = [...game.names.keys()].filter((other) => other !== seat);
  const verb = { win: "won", draw: "drew", loss: "lost" }[resultOf(game, seat)];
  // "Lost as third" would read as a place.
  const where = run.seats[seat] === ORDINALS[seat] ? `from seat ${seat + 1}` : `as ${run.seats[seat]}`;
  if (others.length > 1) {
    const place = PLACES[game.points.filter((points) => points > game.points[seat]).length];
    const isShared = others.some((other) => game.points[other] === game.points[seat]);
    const result = verb === "won" || (isShared && game.points[seat] === 0) ? verb : `${isShared ? "shared" : "took"} ${place} place`;
    return `${result} with ${scores[seat]}, ${where}. ${listed(others.map((other) => `${game.names[other]} had ${scores[other]}`))}.`;
  }
  const how = game.forfeits.some(({ ply }) => ply === game.moves) ? "by forfeit" : `${scores[seat]} to ${scores[1 - seat]}`;
  return `${verb} ${where} against ${game.names[1 - seat]}, ${how}.`;
}

function describeResult(game) {
  const best = game.points.indexOf(Math.max(...game.points));
  return `${game.names[best]} ${describeFor(game, best)}`;
}

const describeForfeit = ({ ply, kind, detail }) => `Move ${ply + 1} failed (${kind}): ${detail}`;

/** A game with a forfeit opens at the move that failed. */
function placeOfGame(game, name) {
  return { game: game.number, id: game.id, move: (forfeitOf(game, name) ?? game.forfeits[0])?.ply };
}

function gameItem(game, name) {
  const item = link(
    placeOfGame(game, name),
    element("b", "", `Game ${game.number}`),
    " ",
    name === undefined ? describeResult(game) : describeFor(game, game.names.indexOf(name)),
    chunks.has(game.number) ? "" : element("small", "", " No replay."),
    ...game.forfeits.map((forfeit) => element("small", "reason", describeForfeit(forfeit))),
  );
  return element("li", name === undefined ? "" : resultFor(game, name), item);
}

/** Fill `box` with the first of these games, from the side of the player `name` if one is given. */
function listGames(box, games, name, first) {
  const length = currentState()[box.id] ?? first;
  const list = element("ul", "games", ...games.slice(0, length).map((game) => gameItem(game, name)));
  box.replaceChildren(games.length ? list : element("p", "", "There are none."));
  if (games.length <= length) return;
  const more = Math.min(games.length - length, 1000);
  box.append(button(() => {
    remember({ [box.id]: length + more });
    listGames(box, games, name, first);
    all("a", box)[length].focus();
  }, `Show ${grouped(more)} more`));
}
