// A run's page has an overview, a view of each player and each pair, and the show.
const pageTitle = document.title;

function viewOf({ player, opponent, show }) {
  if (!player) return show === "" ? { show } : {};
  return { player: knownName(player), opponent: opponent.map(knownName), show };
}

function showView(view) {
  shownView = view;
  setShowing(view.show === "");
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

for (const node of all("a.player")) node.href = addressOf({ player: node.textContent });
for (const node of all("[data-forfeits-of]")) {
  node.href = addressOf({ player: players[node.dataset.forfeitsOf], show: "forfeits" });
}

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
