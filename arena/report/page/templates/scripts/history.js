// A ladder's history picks out one player's line, and remembers whose.
const lineChooser = byId("followed-line");
const historyLines = all("#lines path");
const historyNames = all("#lines li");

function followLine(index) {
  lineChooser.selectedIndex = index;
  for (const nodes of [historyLines, historyNames]) nodes.forEach((node, n) => node.classList.toggle("followed", n === index));
  const line = historyLines[index];
  line.parentNode.append(line); // On top of the others.
  byId("places-so-far").textContent = `Places so far: ${line.dataset.places}`;
  byId("lines").scrollTop = historyNames[index].offsetTop - byId("lines").clientHeight / 2;
}

// A browser may refuse storage, and then the choice lasts only until the page is loaded again.
const STORAGE_KEY = "arena-followed-line";

function rememberedLine() {
  try {
    const name = localStorage.getItem(STORAGE_KEY);
    return Math.max([...lineChooser.options].findIndex(({ value }) => value === name), 0);
  } catch {
    return 0;
  }
}

function chooseLine(index) {
  followLine(index);
  try {
    localStorage.setItem(STORAGE_KEY, lineChooser.value);
  } catch {}
}

lineChooser.addEventListener("change", () => chooseLine(lineChooser.selectedIndex));
for (const nodes of [historyLines, historyNames]) nodes.forEach((node, n) => node.addEventListener("click", () => chooseLine(n)));
followLine(rememberedLine());
