// The reader's place. What a link can share is in the address, and the rest in history.state.
// A place is an object such as {game, id, move, view}, {player, opponent, show} or {show: ""}.
// Its opponent is a list, since a table may have more than two players.
function addressOf(place) {
  const given = Object.entries(place).flatMap(([key, values]) => [values ?? []].flat().map((value) => [key, value]));
  return `#${given.map(([key, value]) => (value === "" ? key : `${key}=${encodeURIComponent(value)}`)).join("&")}`;
}

function placeOf(address) {
  if (window.SHOW_ADDRESS?.test(address)) return { show: "" };
  // A plus sign stays one, as in the name C++.
  const given = new URLSearchParams(address.slice(1).replaceAll("+", "%2B"));
  return { ...Object.fromEntries([...given].filter(([, value]) => value)), opponent: given.getAll("opponent").filter(Boolean) };
}

// Browsers refuse more than about 100 changes to the history in 10 seconds, which a held key makes.
const MAX_CHANGES = 80;
let recentChanges = 0;
let pending = null;
const currentAddress = () => pending?.address ?? (location.hash || "#");
const currentState = () => pending?.state ?? history.state ?? {};

function replaceEntry(address, changes = {}) {
  pending = { address, state: { ...currentState(), ...changes } };
  if (recentChanges < MAX_CHANGES) savePending();
}

function savePending() {
  if (!pending) return;
  const isPlain = pending.address === "#" && !location.hash;
  history.replaceState(pending.state, "", isPlain ? undefined : pending.address);
  pending = null;
  recentChanges += 1;
  setTimeout(() => {
    recentChanges -= 1;
    if (recentChanges < MAX_CHANGES) savePending();
  }, 10000);
}

/** Describe a control so that it is found again after the ranking has changed. */
function describeControl(node) {
  const around = node?.closest("[id]")?.id;
  return around && { around, href: node.getAttribute("href"), pair: node.dataset.pair && namesOfPair(node) };
}

function findControl({ around, href, pair }) {
  if (href) return byId(around)?.querySelector(`[href="${CSS.escape(href)}"]`);
  if (!pair) return byId(around);
  return byId(around)?.querySelector(`[data-pair="${pair.map((name) => players.indexOf(name))}"]`);
}

function remember(changes = {}) {
  replaceEntry(currentAddress(), {
    scroll: scrollY,
    scrolled: all(".scroll[id], dialog").map((box) => [box.id, box.scrollLeft, box.scrollTop]),
    focus: describeControl(document.activeElement),
    followed,
    isHeld,
    ...changes,
  });
}

function restore() {
  const { scroll, scrolled = [], focus } = currentState();
  for (const [id, left, top] of scrolled) byId(id)?.scrollTo(left, top);
  scrollTo(0, scroll ?? 0);
  if (focus) findControl(focus)?.focus({ preventScroll: scroll !== undefined });
}

/** Add an entry to the history. A replay lies over the view that it was opened from. */
function go(place, state = {}) {
  remember();
  savePending();
  const here = placeOf(currentAddress());
  const under = "game" in place ? { ...currentState(), focus: undefined, behind: here } : {};
  if (addressOf(place) !== addressOf(here)) history.pushState({ ...under, ...state }, "", addressOf(place));
  showPlace();
}

async function copyLink(control) {
  const address = new URL(currentAddress(), location.href).href;
  try {
    await navigator.clipboard.writeText(address);
    control.textContent = "Copied";
    setTimeout(() => { control.textContent = "Copy link"; }, 2000);
  } catch {
    prompt("Copy this link:", address); // A page on plain HTTP has no clipboard.
  }
}

history.scrollRestoration = "manual";
addEventListener("popstate", () => {
  pending = null;
  showPlace();
});
addEventListener("beforeunload", () => {
  if (!isOpening) remember();
  savePending();
});
for (const control of all(".copy-link")) control.addEventListener("click", () => copyLink(control));
