// Showing the place that the address names. Each kind of page has its own viewOf and showView.
let shownView = null; // A player's, a pair's or the show's place, or {} for the overview.
let isOpening = false;
let openings = 0;

async function showPlace() {
  const opening = ++openings;
  const place = placeOf(currentAddress());
  isOpening = true;
  await runIsRead;
  const replay = "game" in place ? await readReplay(gameAt(place)?.number) : null;
  if (opening !== openings) return; // The reader has gone on meanwhile.
  const view = viewOf("game" in place ? currentState().behind ?? {} : place);
  const isNew = !shownView || addressOf(view) !== addressOf(shownView);
  if (!("game" in place)) closeReplay();
  if (isNew) showView(view);
  if ("game" in place) openReplay(place, replay);
  if (isNew) restore();
  isOpening = false;
}

document.addEventListener("click", (event) => {
  const control = event.target.closest("a[href^='#'], [data-pair]");
  if (!control || hasModifier(event) || event.shiftKey) return;
  event.preventDefault();
  if (control.dataset.pair) {
    const [player, ...opponent] = namesOfPair(control);
    go({ player, opponent });
  } else if (control.id === "to-ranking") {
    go({}, { focus: { around: "ranking", href: addressOf({ player: shownView.player }) } });
  } else {
    const place = placeOf(control.getAttribute("href"));
    const isFromForfeits = Boolean(control.closest("#forfeited-games"));
    go("game" in place ? following(place) : place, { isFromForfeits });
  }
});
