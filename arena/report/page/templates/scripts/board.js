// Drawing the pictures that encoding.py describes.
const tones = new Map();

/** Return "light" or "dark" for a CSS color, or "" for one that depends on the page behind it. */
function toneOf(color) {
  if (!tones.has(color)) {
    const canvas = element("canvas").getContext("2d", { willReadFrequently: true });
    canvas.fillStyle = "transparent"; // It stays so for a color of the page's own palette.
    canvas.fillStyle = color;
    canvas.fillRect(0, 0, 1, 1);
    const [red, green, blue, alpha] = [...canvas.getImageData(0, 0, 1, 1).data].map((value) => (value / 255) ** 2.2);
    const isLight = 0.2126 * red + 0.7152 * green + 0.0722 * blue > 0.179; // Black then has more contrast.
    tones.set(color, alpha < 0.25 ? "" : isLight ? "light" : "dark");
  }
  return tones.get(color);
}

const seatClass = (seat) => `seat-${seat} ${toneOf(run.colors[seat]) && `is-${toneOf(run.colors[seat])}`}`;
const swatch = (seat) => element("span", `swatch ${seatClass(seat)}`);

function drawCell([text, meaning, seat, background, icon], cells) {
  const node = element("span", `cell ${seat === null ? "" : seatClass(seat)}`);
  if (background === "plain" || background === "light") {
    node.classList.add(background);
  } else {
    node.style.backgroundColor = background;
    if (toneOf(background)) node.classList.add(`on-${toneOf(background)}`);
  }
  if (meaning) node.title = meaning;
  if (icon) {
    node.append(shape("svg", { viewBox: "0 0 24 24" }, shape("path", { d: icon })));
    // Not everyone can tell the palette's colors apart.
    const isAlike = seat === 1 && !toneOf(run.colors[1]) && cells.some((cell) => cell[2] === 0 && cell[4] === icon);
    node.classList.toggle("underlined", isAlike);
  } else if (text !== ".") {
    const isDisc = seat !== null && /[\p{L}\p{N}]/u.test(text);
    node.append(element("span", `${isDisc ? "disc" : ""} ${[...text].length > 2 ? "long" : ""}`, text));
  }
  return node;
}

function drawGrid([grid, rows, columns], focus, cells, names) {
  const isRowEachSeat = rows.join() === run.seats.join();
  const nodes = grid.flatMap((row, y) => [
    element("small", "label", (isRowEachSeat ? names : rows)[y] ?? ""),
    ...row.map((number, x) => {
      const node = drawCell(cells[number], cells);
      node.classList.toggle("focus", focus?.[0] === y && focus?.[1] === x);
      return node;
    }),
  ]);
  if (columns.length) {
    nodes.push(element("small", "label"), ...columns.map((label) => element("small", "label", label)));
  }
  byId("board").replaceChildren(...nodes);
}

/**
 * Return a game's drawing as the address of an image, in which a browser runs no script and loads
 * nothing. The HTML parser does neither, and it forgives a missing namespace or a bare ampersand.
 */
function imageOf(svg, names) {
  const drawing = new DOMParser().parseFromString(svg, "text/html").querySelector("svg") ?? shape("svg", {});
  // These would come to life if a reader opened the image on its own.
  for (const node of all("script, iframe, object, embed", drawing)) node.remove();
  for (const node of [drawing, ...all("*", drawing)]) {
    for (const name of node.getAttributeNames()) if (name.startsWith("on")) node.removeAttribute(name);
  }
  for (const label of all("[data-seat]", drawing)) {
    const letters = [...(names[label.dataset.seat] ?? label.textContent)];
    label.textContent = letters.length > 18 ? `${letters.slice(0, 17).join("")}…` : letters.join("");
  }
  const [width, height] = ["width", "height"].map((side) => Number(drawing.getAttribute(side)));
  if (width && height && !drawing.hasAttribute("viewBox")) drawing.setAttribute("viewBox", `0 0 ${width} ${height}`);
  const xml = new XMLSerializer().serializeToString(drawing).replace(/[^\t\n -\ud7ff\ue000-\ufffd\u{10000}-\u{10ffff}]/gu, "");
  return `data:image/svg+xml,${encodeURIComponent(xml)}`;
}

/** Draw the last of these pictures, each of which holds its changes from the one before. */
function drawPosition(pictures, cells, names) {
  let layout = [[], [], []];
  for (const picture of pictures.slice(Math.max(pictures.findLastIndex((each) => each.layout), 0))) {
    if (picture.layout) layout = structuredClone(picture.layout);
    for (const [y, x, number] of picture.changed) layout[0][y][x] = number;
  }
  const [{ focus, text, svg }, grid] = [pictures.at(-1), layout[0]];
  if (svg) Object.assign(byId("drawing"), { src: imageOf(svg, names), alt: text || "The position" });
  else drawGrid(layout, focus, cells, names);
  byId("table").style.setProperty("--columns", svg ? 4 : grid[0]?.length ?? 1);
  byId("table").style.setProperty("--rows", svg ? 3 : grid.length || 1);
  byId("drawing").hidden = !svg;
  byId("board").hidden = Boolean(svg) || !grid.length;
  byId("table").hidden = !svg && !grid.length;
  fill(byId("position"), text).hidden = !text;
}

function drawLegend({ cells, views }) {
  const byMeaning = new Map(views[0][0].svg ? [] : cells.map((cell) => [cell[1], cell]));
  const meanings = [...byMeaning.keys()].filter(Boolean).sort();
  byId("legend").replaceChildren(
    ...meanings.map((meaning) => element("span", "", drawCell(byMeaning.get(meaning), cells), meaning)),
  );
}
