// The search box finds players by any parts of their names, in any order, and games by number.
const MAX_FOUND = 8;
// These letters are not a plain one with an accent, so normalizing leaves them as they are.
const PLAIN_LETTERS = { ø: "o", ł: "l", đ: "d", ð: "d", ħ: "h", ı: "i", ŧ: "t", ß: "ss", æ: "ae", œ: "oe", þ: "th", "’": "", "'": "" };
const simplified = (text) => [...text.normalize("NFKD").replace(/\p{M}/gu, "").toLowerCase().trim()]
  .map((letter) => PLAIN_LETTERS[letter] ?? letter).join("");

function findPlaces(query) {
  const wanted = simplified(query);
  const hasAllWords = (name) => wanted.split(/[\s,]+/).every((word) => simplified(name).includes(word));
  const names = [...players, ...run.excluded.keys()].filter(hasAllWords);
  const toPlayer = (name) => link({ player: name }, name);
  const number = wanted.match(/^(?:game\s*|#)?(\d[\d,]*)$/)?.[1].replaceAll(",", "");
  return [
    ...names.filter((name) => simplified(name) === wanted).map(toPlayer),
    ...(number ? [link({ game: Number(number) }, `Game ${Number(number)}`)] : []),
    ...names.filter((name) => simplified(name) !== wanted).map(toPlayer),
  ];
}

async function showFound() {
  await runIsRead;
  const query = byId("query").value;
  const links = query.trim() ? findPlaces(query) : [];
  const items = links.slice(0, MAX_FOUND).map((each) => element("li", "", each));
  if (links.length > MAX_FOUND) items.push(element("li", "quiet", `and ${links.length - MAX_FOUND} more`));
  if (query.trim() && !links.length) items.push(element("li", "quiet", "No player has that name."));
  byId("found").replaceChildren(...items);
}

byId("query").addEventListener("input", showFound);
byId("search").addEventListener("submit", async (event) => {
  event.preventDefault();
  await showFound();
  byId("found").querySelector("a")?.click();
});
byId("search").addEventListener("keydown", (event) => {
  const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
  if (!step) return;
  event.preventDefault();
  const controls = all("input, a", byId("search"));
  controls[controls.indexOf(event.target) + step]?.focus();
});
byId("found").addEventListener("click", ({ target }) => {
  if (!target.closest("a")) return;
  byId("query").value = "";
  byId("query").focus();
  showFound();
});
