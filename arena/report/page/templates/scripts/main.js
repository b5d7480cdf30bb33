// Showing the place that the address names.
const pageTitle = document.title;
let shownView = null; // A player's or a pair's place, or {} for the overview.
let isOpening = false;
let openings = 0;

function viewOf({ player, opponent, show }) {
  if (!player) return {};
  return { player: knownName(player), opponent: opponent ? knownName(opponent) : undefined, show };
}

function showView(view) {
  shownView = view;
  byId("overview").hidden = "player" in view;
  byId("player").hidden = !("player" in view);
  if ("player" in view) {
    showPlayer(view);
    byId("player-title").focus();
  } else if (byId("forfeited-games")) {
    listGames(byId("forfeited-games"), forfeitedGames(), undefined, 20);
  }
  document.title = "player" in view ? `${byId("player-title").textContent} · ${pageTitle}` : pageTitle;
}

async function showPlace() {
  const opening = ++openings;
  const place = placeOf(currentAddress());
  isOpening = true;
  await runIsRead;
  const replay = "game" in place ? await readReplay(Number(place.game)) : null;
  if (opening !== openings) return; // The reader has gone on meanwhile.
  const view = viewOf("game" in place ? currentState().behind ?? {} : place);
  const isNew = !shownView || addressOf(view) !== addressOf(shownView);
  if (!("game" in place)) closeReplay();
  if (isNew) showView(view);
  if ("game" in place) openReplay(place, replay);
  if (isNew) restore();
  isOpening = false;
}

for (const node of all("a.player")) node.href = addressOf({ player: node.textContent });
for (const node of all("[data-forfeits-of]")) {
  node.href = addressOf({ player: players[node.dataset.forfeitsOf], show: "forfeits" });
}

document.addEventListener("click", (event) => {
  const control = event.target.closest("a[href^='#'], [data-pair]");
  if (!control || hasModifier(event) || event.shiftKey) return;
  event.preventDefault();
  if (control.dataset.pair) {
    const [player, opponent] = namesOfPair(control);
    go({ player, opponent });
  } else if (control.id === "to-ranking") {
    go({}, { focus: { around: "ranking", href: addressOf({ player: shownView.player }) } });
  } else {
    const place = placeOf(control.getAttribute("href"));
    const isFromForfeits = Boolean(control.closest("#forfeited-games"));
    go("game" in place ? following(place) : place, { isFromForfeits });
  }
});

// Only the rounds that the reader opened or closed are kept, so a live page opens each new one.
for (const details of all("details")) {
  const title = details.firstElementChild;
  details.open = currentState()[title.textContent] ?? details.open;
  title.addEventListener("click", () => remember({ [title.textContent]: !details.open }));
}

byId("query").value = currentState().query ?? "";
if (byId("query").value) {
  replaceEntry(currentAddress(), { query: undefined });
  showFound();
}
if (!location.hash) restore(); // At once, so that a live page does not jump.
showPlace();
