// The crosstable is one Tab stop, in which the arrow keys move.
const heat = byId("heat");
const heatRows = [...heat.querySelector("tbody").rows];
const controlIn = (cell) => cell?.querySelector("a, button");
const DIRECTIONS = { ArrowUp: [-1, 0], ArrowDown: [1, 0], ArrowLeft: [0, -1], ArrowRight: [0, 1] };

/** Return the nearest control in a direction, past any empty cells. */
function controlBeside(cell, [down, right]) {
  let [y, x] = [cell.parentNode.sectionRowIndex + down, cell.cellIndex + right];
  for (; heatRows[y]?.cells[x]; y += down, x += right) {
    if (controlIn(heatRows[y].cells[x])) return controlIn(heatRows[y].cells[x]);
  }
  return null;
}

for (const control of all("a, button", heat)) control.tabIndex = -1;
let tabStop = heat.querySelector("button") ?? heat.querySelector("a") ?? heat;
tabStop.tabIndex = 0;
heat.addEventListener("focusin", ({ target }) => {
  if (target === heat) return;
  tabStop.tabIndex = -1;
  tabStop = target;
  tabStop.tabIndex = 0;
});

heat.addEventListener("keydown", (event) => {
  const cell = event.target.closest("td, th");
  if (!cell || hasModifier(event)) return;
  const inRow = all("a, button", cell.parentNode);
  const direction = DIRECTIONS[event.key];
  const next = direction ? controlBeside(cell, direction) : { Home: inRow[0], End: inRow.at(-1) }[event.key];
  if (next === undefined) return;
  event.preventDefault();
  // The margins keep the cell clear of the headers.
  heat.style.setProperty("--header-height", `${heat.querySelector("thead").offsetHeight}px`);
  heat.style.setProperty("--header-width", `${heatRows[0].cells[0].offsetWidth}px`);
  next?.focus({ preventScroll: true });
  next?.scrollIntoView({ block: "nearest", inline: "nearest" });
});

heat.addEventListener("pointerover", ({ target }) => {
  const pair = target.closest("[data-pair]");
  if (pair) pair.title = isolated(`${namesOfPair(pair).join(run?.seats.length > 2 ? " and " : " against ")}: ${pair.lastChild.textContent}`);
});

// A sticky header follows only its own scrolling box, so it is told when the page hides that box's top.
addEventListener("scroll", () => {
  const hidden = Math.min(Math.max(-heat.getBoundingClientRect().top, 0), heat.clientHeight);
  heat.querySelector("thead").style.top = `${hidden}px`;
});
