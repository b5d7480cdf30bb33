// The search box finds players by any part of their names, and games by number.
const MAX_FOUND = 8;
const simplified = (text) => text.normalize("NFD").replace(/\p{M}/gu, "").toLowerCase().trim();

function findPlaces(query) {
  const wanted = simplified(query);
  const names = [...players, ...run.excluded.keys()].filter((name) => simplified(name).includes(wanted));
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
