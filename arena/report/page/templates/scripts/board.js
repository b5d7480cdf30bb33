// Drawing the pictures that replays.py encodes.
const SVG = "http://www.w3.org/2000/svg";

function drawCell([text, meaning, seat, fill, icon]) {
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

/** Draw the last of these pictures, each of which holds its changes from the one before. */
function drawPosition(pictures, cells) {
  let [grid, rows, columns] = [[], [], []];
  for (const { changed, layout } of pictures) {
    if (layout) [grid, rows, columns] = structuredClone(layout);
    for (const [y, x, number] of changed) grid[y][x] = number;
  }
  const { focus, text } = pictures.at(-1);
  const nodes = grid.flatMap((row, y) => [
    element("small", "label", rows[y] ?? ""),
    ...row.map((number, x) => {
      const node = drawCell(cells[number]);
      node.classList.toggle("focus", focus?.[0] === y && focus?.[1] === x);
      return node;
    }),
  ]);
  if (columns.length) {
    nodes.push(element("small", "label"), ...columns.map((label) => element("small", "label", label)));
  }
  byId("board").style.setProperty("--columns", grid[0]?.length ?? 1);
  byId("board").style.setProperty("--rows", grid.length || 1);
  byId("board").replaceChildren(...nodes);
  byId("board").hidden = !grid.length;
  byId("position").textContent = text;
  byId("position").hidden = !text;
}

function drawLegend({ cells }) {
  const byMeaning = new Map(cells.map((cell) => [cell[1], cell]));
  const meanings = [...byMeaning.keys()].filter(Boolean).sort();
  byId("legend").replaceChildren(
    ...meanings.map((meaning) => element("span", "", drawCell(byMeaning.get(meaning)), meaning)),
  );
}
