// Reading what game_list.py and encoding.py have packed.
async function unpack(script) {
  const bytes = Uint8Array.from(atob(script.textContent), (letter) => letter.charCodeAt(0));
  const stream = new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip"));
  return new Response(stream).json();
}

const chunks = new Map(all("script[data-games]").flatMap(
  (script) => script.dataset.games.split(" ").map((number) => [Number(number), script]),
));

// The names are read from the page, so that its links work before anything is unpacked.
const players = all("[data-players] .player").map((node) => node.textContent);
const namesOfPair = (control) => control.dataset.pair.split(",").map((rank) => players[rank]);
let run = null;
const runIsRead = unpack(byId("data")).then((data) => {
  const games = data.games.map(([number, moves, ranks, scores, points, forfeits], index) => ({
    number, moves, scores, points,
    id: data.ids[index],
    names: ranks.map((rank) => players[rank]),
    forfeits: forfeits.map(([ply, seat, kind, detail]) => ({ ply, seat, kind, detail })),
  }));
  const byNumber = new Map(games.map((game) => [game.number, game]));
  run = { ...data, games, byNumber, excluded: new Map(data.excluded) };
});

/** A published page's links have an id, which finds the game even if its number has changed. */
function gameAt({ game: number, id }) {
  const game = run.byNumber.get(Number(number));
  return !id || game?.id === id ? game : run.games.find((each) => each.id === id);
}

let lastChunk = {};

function unpackedChunk(script) {
  if (lastChunk.script !== script) lastChunk = { script, data: unpack(script) };
  return lastChunk.data;
}

/** Return a game's replay, or null if it has none. Its views are the referee's, then each seat's. */
async function readReplay(number) {
  if (!chunks.has(number)) return null;
  const { cells, changes, games } = await unpackedChunk(chunks.get(number));
  const pictures = changes.map(([caption, text, svg, chapter, focus, changed, layout]) => (
    { caption, text, svg, chapter, focus, changed, layout }
  ));
  const game = games[number];
  const views = [{}, ...game.own].map((own) => game.changes.map((index, ply) => pictures[own[ply] ?? index]));
  return { ...game, views, cells };
}
