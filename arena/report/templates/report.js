"use strict";
// Draws the pictures that report/replays.py encodes. Users' text only ever becomes text nodes.
const data = JSON.parse(document.getElementById("data").textContent);
const games = new Map(data.games.map((game) => [game.number, game]));
const byId = (id) => document.getElementById(id);
const SVG = "http://www.w3.org/2000/svg";
let game = null;
let viewer = 0; // 0 is the referee, and the seats count from 1.

function element(tag, className, ...children) {
  const node = document.createElement(tag);
  node.className = className;
  node.append(...children);
  return node;
}

function button(action, ...children) {
  const node = element("button", "", ...children);
  node.addEventListener("click", action);
  return node;
}

function listGames(cell) {
  const [row, column, total] = cell.dataset.pair.split(",").map(Number);
  const found = data.games.filter((g) => g.players.includes(row) && g.players.includes(column));
  const [title, note, list] = byId("pair").children;
  title.textContent = `${data.players[row]} against ${data.players[column]}`;
  note.textContent = `${found.length} of their ${total} games are on this page.`;
  list.replaceChildren(...found.map((g) => {
    const names = g.players.map((index) => data.players[index]);
    const seating = element("small", "", names.length > 2 ? ` Seats: ${names.join(", ")}.` : ` ${names[0]} had ${data.seats[0]}.`);
    const label = element("b", "", `Game ${g.number} `);
    return element("li", "", button(() => openGame(g), label, g.ending, seating));
  }));
  for (const other of document.querySelectorAll("[data-pair][aria-pressed]")) {
    other.removeAttribute("aria-pressed");
  }
  cell.setAttribute("aria-pressed", true);
  cell.closest("section").append(byId("pair"));
  byId("pair").hidden = false;
  byId("pair").scrollIntoView({ block: "nearest" });
}

function openGame(chosen) {
  game = chosen;
  const names = game.players.map((index) => data.players[index]);
  byId("title").textContent = `Game ${game.number}: ${names.join(names.length > 2 ? ", " : " against ")}`;
  byId("ply").max = game.frames.length - 1;
  byId("ply").value = 0;
  byId("replay").showModal();
  setViewer(viewer);
}

function seen(frame) {
  const [caption, text, focus, cells, layout] = frame[2 + viewer] || frame[2];
  return { caption, text, focus, cells, layout };
}

function moverOf(ply) {
  const [seat] = game.frames[ply];
  return data.seats[seat] + (ply > game.forfeit_plies[seat] ? " (stand-in)" : "");
}

function setViewer(chosen) {
  viewer = chosen;
  [...byId("viewers").children].forEach((node, i) => node.setAttribute("aria-pressed", i === viewer));
  byId("moves").replaceChildren(...game.frames.slice(1).map((frame, i) => {
    const mover = element("span", `seat-${frame[0]}`, moverOf(i + 1));
    return element("li", "", button(() => show(i + 1), `${i + 1}. `, mover, ` ${seen(frame).caption}`));
  }));
  step(0);
}

function drawCell(number) {
  const [text, meaning, seat, fill, icon] = data.cells[number];
  const node = element("span", `cell ${fill}${seat === null ? "" : ` seat-${seat}`}`);
  if (meaning) node.title = meaning;
  if (icon) {
    const svg = node.appendChild(document.createElementNS(SVG, "svg"));
    svg.setAttribute("viewBox", "0 0 24 24");
    svg.appendChild(document.createElementNS(SVG, "path")).setAttribute("d", icon);
  } else if (text !== ".") {
    node.append(text);
  }
  return node;
}

function drawBoard(ply) {
  let [grid, rows, columns] = [[], [], []];
  for (const { cells, layout } of game.frames.slice(0, ply + 1).map(seen)) {
    if (layout) [grid, rows, columns] = structuredClone(layout);
    for (const [y, x, number] of cells) grid[y][x] = number;
  }
  const { focus } = seen(game.frames[ply]);
  const nodes = grid.flatMap((row, y) => [
    element("small", "label", rows[y] ?? ""),
    ...row.map((number, x) => {
      const node = drawCell(number);
      node.classList.toggle("focus", focus?.[0] === y && focus?.[1] === x);
      return node;
    }),
  ]);
  if (columns.length) nodes.push(element("small", "label"), ...columns.map((label) => element("small", "", label)));
  byId("board").style.setProperty("--columns", grid[0]?.length ?? 1);
  byId("board").style.setProperty("--rows", grid.length || 1);
  byId("board").replaceChildren(...nodes);
}

function show(ply) {
  const frame = game.frames[ply];
  const { caption, text } = seen(frame);
  byId("ply").value = ply;
  drawBoard(ply);
  byId("position").textContent = text;
  byId("position").hidden = !text;
  const scores = game.players.map((index, seat) => element(
    "span", `seat-${seat}`, `${data.players[index]} (${data.seats[seat]}) `,
    element("b", "", Number(frame[1][seat].toPrecision(10))),
  ));
  byId("score").replaceChildren(...scores.flatMap((score) => [" · ", score]).slice(1));
  const last = game.frames.length - 1;
  const news = ply ? `Move ${ply} of ${last}, ${moverOf(ply)}: ${caption}.` : "Before the first move.";
  byId("caption").replaceChildren(news, " ", element("b", "", ply === last ? game.ending : ""));

  const list = byId("moves");
  list.querySelector("[aria-current]")?.removeAttribute("aria-current");
  const current = list.children[ply - 1];
  current?.firstChild.setAttribute("aria-current", true);
  list.scrollTop = current ? current.offsetTop - list.clientHeight / 2 : 0;
}

function step(by) {
  show(Math.max(0, Math.min(game.frames.length - 1, Number(byId("ply").value) + by)));
}

const KEYS = {
  ArrowLeft: () => step(-1),
  ArrowRight: () => step(1),
  Home: () => step(-Infinity),
  End: () => step(Infinity),
  v: () => setViewer((viewer + 1) % (data.seats.length + 1)),
};
document.addEventListener("keydown", (event) => {
  const action = KEYS[event.key] ?? KEYS[event.key.toLowerCase()];
  if (!byId("replay").open || !action || event.ctrlKey || event.metaKey || event.altKey) return;
  event.preventDefault();
  action();
});
byId("ply").addEventListener("input", () => step(0));
byId("back").addEventListener("click", () => step(-1));
byId("forward").addEventListener("click", () => step(1));
byId("close").addEventListener("click", () => byId("replay").close());
byId("viewers").append(...["referee", ...data.seats].map((name, i) => button(() => setViewer(i), name)));
const legend = data.cells.map(([, meaning], number) => ({ meaning, number })).filter((c) => c.meaning);
legend.sort((a, b) => a.meaning.localeCompare(b.meaning));
byId("legend").append(...legend.map((c) => element("span", "", drawCell(c.number), c.meaning)));
for (const cell of document.querySelectorAll("[data-pair]")) {
  cell.addEventListener("click", () => listGames(cell));
}
for (const link of document.querySelectorAll("[data-game]")) {
  const target = games.get(Number(link.dataset.game));
  link.disabled = !target;
  link.addEventListener("click", () => openGame(target));
}
