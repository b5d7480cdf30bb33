// The view of one player, or of its games against one opponent.
const FILTERS = {
  all: () => true,
  wins: (game, name) => resultFor(game, name) === "win",
  draws: (game, name) => resultFor(game, name) === "draw",
  losses: (game, name) => resultFor(game, name) === "loss",
  forfeits: forfeitOf,
};
const filterOf = (place) => (Object.hasOwn(FILTERS, place.show) ? place.show : "all");

/** Some programs write a space in an address as a plus sign. */
function knownName(given) {
  const spellings = [given, given.replaceAll("+", " ")].map((text) => text.normalize());
  return spellings.find((name) => players.includes(name) || run.excluded.has(name)) ?? given;
}

function gamesOf(place, filter = filterOf(place)) {
  const names = [place.player, ...(place.opponent ?? [])];
  const games = run.games.filter(
    (game) => names.every((name) => game.names.includes(name)) && FILTERS[filter](game, place.player),
  );
  const points = (game) => game.points[game.names.indexOf(place.player)];
  return run.printed ? games.sort((one, other) => points(one) - points(other)) : games; // Feedback has losses first.
}

function recordsOf(name) {
  const rank = players.indexOf(name);
  return (run.pairs ?? []).flatMap(([one, other, wins, draws, losses, own, theirs]) => {
    if (one === rank) return [{ opponent: players[other], record: [wins, draws, losses], own, theirs }];
    if (other !== rank) return [];
    return [{ opponent: players[one], record: [losses, draws, wins], own: theirs, theirs: own }];
  });
}

const shownRecord = (record) => record.map(grouped).join("–");

function showFigures(list, figures) {
  list.replaceChildren(...figures.map(
    ([label, value]) => element("div", "", element("dt", "", label), element("dd", "", value)),
  ));
}

/** Return the headers and cells of a player's row in one of the page's tables, without its name. */
function figuresIn(section, name) {
  const table = byId(section).querySelector("table");
  const cells = [...table.tBodies[0].rows[players.indexOf(name)].cells];
  return cells
    .filter((cell) => !cell.matches(".name, .plot"))
    .map((cell) => [table.tHead.rows[0].cells[cell.cellIndex].textContent, cell.textContent])
    .map(([label, value]) => [label === "#" ? "Place" : label, value]);
}

function showGames(place) {
  byId("filters").replaceChildren(...Object.keys(FILTERS).map((filter) => {
    const label = `${filter[0].toUpperCase()}${filter.slice(1)} `;
    const control = button(() => {
      const chosen = { ...place, show: filter === "all" ? undefined : filter };
      replaceEntry(addressOf(chosen), { "own-games": undefined });
      shownView = chosen;
      showGames(chosen);
      byId(control.id).focus();
    }, label, element("small", "", grouped(gamesOf(place, filter).length)));
    control.id = `show-${filter}`;
    control.setAttribute("aria-pressed", filter === filterOf(place));
    return control;
  }));
  listGames(byId("own-games"), gamesOf(place), place.player, 200);
}

function showOpponents(player) {
  const rows = recordsOf(player).map(({ opponent, record, own, theirs }) => element(
    "tr", "",
    Object.assign(element("th", "name", link({ player, opponent }, opponent)), { scope: "row" }),
    ...[shownRecord(record), own, theirs].map((text) => element("td", "", text)),
  ));
  byId("opponents").querySelector("tbody").replaceChildren(...rows);
  const meaning = run.seats.length > 2 ? "A win here is finishing ahead of that opponent." : "";
  const note = run.pairs ? meaning : "There are too many pairs for this page. pairs.csv has them.";
  byId("opponents").querySelector("p").textContent = note;
}

function pairFigures({ player, opponent }) {
  const pair = recordsOf(player).find((each) => each.opponent === opponent[0]);
  if (!pair || opponent.length > 1) return [];
  const label = run.seats.length > 2 ? "Ahead–level–behind" : "W–D–L";
  return [[label, shownRecord(pair.record)], ["Mean score", pair.own], ["Theirs", pair.theirs]];
}

function whyNoResults(name) {
  if (run.excluded.has(name)) return `${name} ${run.excluded.get(name)}`;
  return players.includes(name) ? "" : `This run has no player named ${name}.`;
}

function showPlayer(place) {
  const { player, opponent } = place;
  const isPair = opponent.length > 0;
  const problem = [player, ...opponent].map(whyNoResults).find(Boolean);
  const links = [player, ...opponent].map((name) => link({ player: name }, name));
  const others = links.slice(0, -1).flatMap((each) => [", ", each]).slice(1);
  const pair = run.seats.length > 2 ? [...others, " and ", links.at(-1), " at one table"] : [...others, " against ", links.at(-1)];
  fill(byId("player-title"), ...(isPair ? pair : [player]));
  const isPartial = run.games.length < run.stored;
  const note = `The page lists ${grouped(run.games.length)} of the run's ${counted(run.stored, "game")}.`;
  fill(byId("player-note"), problem || (isPartial ? note : ""));
  byId("player-results").hidden = Boolean(problem);
  if (problem) return;
  showFigures(byId("player-figures"), isPair ? pairFigures(place) : figuresIn("ranking", player));
  showGames(place);
  byId("player-field").hidden = byId("player-statistics").hidden = isPair;
  if (isPair) return;
  showFigures(byId("player-statistics").lastElementChild, figuresIn("statistics", player).slice(1));
  showOpponents(player);
  showFigures(byId("player-times"), figuresIn("timing", player));
}
