// A replay's list of moves, its chapters, and what the players noted and printed.
function moveItem(ply, ...children) {
  const control = button(() => jumpTo(ply), ...children);
  control.tabIndex = -1; // The arrow keys step, and a long game would take hundreds of Tab presses.
  return element("li", "", control);
}

/** Only an author's feedback has what the player printed. Move 0 has the game's other lines. */
const printedAt = ({ game }, ply) => run.printed?.[game.number]?.[ply];
/** A seat's view has only its own notes, since another's may show what is hidden. */
const visibleNotes = ({ replay, seat }) => replay.notes.filter((_, own) => seat === REFEREE || seat === own);
const notedAt = (shown, ply) => visibleNotes(shown).map((own) => own[ply]).filter(Boolean).join("\n");
const printedLine = (shown, ply) => [notedAt(shown, ply).replaceAll("\n", " · "), printedAt(shown, ply)].filter(Boolean).map(
  (text) => element("small", "printed", text),
);

function whyPrintsAreMissing({ game }) {
  if (run.capped_games?.includes(game.number)) return "This game reached its cap on output, so its later prints were dropped.";
  return run.is_log_capped ? "Your log reached its cap on size, so some or all of this game's prints may be missing." : "";
}

function showPrinted(shown) {
  const { game, ply } = shown;
  const hasFailed = forfeitsAfter(shown, ply).length > 0;
  const parts = [
    [notedAt(shown, ply + 1), `Noted with move ${ply + 1}, which failed`, hasFailed],
    [printedAt(shown, ply + 1), `Printed while choosing move ${ply + 1}, which failed`, hasFailed],
    [notedAt(shown, ply), `Noted with move ${ply}`, true],
    [printedAt(shown, ply), `Printed while choosing move ${ply}`, ply > 0],
    [printedAt(shown, 0), "The rest of this game's log", hasFailed || ply === 0 || ply === game.moves],
  ];
  const hasNotes = visibleNotes(shown).some((own) => Object.keys(own).length);
  byId("printed").hidden = !hasNotes && !run.printed?.[game.number] && !run.is_log_capped;
  byId("printed").replaceChildren(element("p", "warning", whyPrintsAreMissing(shown)), ...parts.flatMap(([text, title, isWanted]) => (
    isWanted && text ? [element("h3", "", title), element("pre", "", text)] : []
  )));
}

function listMoves(shown) {
  const chapters = new Map(chaptersOf(shown).map(({ ply, chapter }) => [ply, chapter]));
  byId("chapters").replaceChildren(...[...chapters].map(([ply, chapter]) => new Option(chapter, ply)));
  byId("chapters").hidden = byId("chapter-keys").hidden = chapters.size < 2;
  byId("moves").replaceChildren(...picturesOf(shown).flatMap(({ caption }, ply) => {
    const items = forfeitsAfter(shown, ply).map(({ seat, kind }) => moveItem(
      ply, element("b", "", `${shown.game.names[seat]} forfeits (${kind})`), ...printedLine(shown, ply + 1),
    ));
    if (chapters.has(ply)) items.unshift(element("li", "chapter", chapters.get(ply)));
    if (!ply) return items;
    const printed = forfeitsAfter(shown, ply - 1).length ? [] : printedLine(shown, ply);
    const move = moveItem(ply, `${ply}. `, swatch(shown.replay.movers[ply]), `${moverOf(shown, ply)}: ${caption}`, ...printed);
    move.dataset.ply = ply;
    return [move, ...items];
  }));
}

function markMove(shown) {
  const list = byId("moves");
  list.querySelector("[aria-current]")?.removeAttribute("aria-current");
  const current = list.querySelector(`[data-ply="${shown.ply}"]`);
  current?.firstChild.setAttribute("aria-current", true);
  list.scrollTop = current ? current.offsetTop - (list.clientHeight - current.offsetHeight) / 2 : 0;
  byId("chapters").value = chaptersOf(shown).findLast(({ ply }) => ply <= shown.ply)?.ply;
}
