// The graph of a game's scores.

/** Draw each seat's scores up to the move `end`, with a mark at `ply` and at each chapter. */
function drawGraph(scores, ply, end, chapters) {
  // Many games keep no score until they end.
  byId("graph").hidden = scores.every((own) => own.slice(0, -1).every((score) => score === own[0]));
  if (byId("graph").hidden) return;
  const known = scores.flatMap((own) => own.slice(0, end + 1));
  const low = known.reduce((least, score) => Math.min(least, score));
  const high = known.reduce((most, score) => Math.max(most, score));
  const x = (move) => (100 * move) / (scores[0].length - 1);
  const y = (score) => (high > low ? 96 - (92 * (score - low)) / (high - low) : 50);
  const upright = (move, className) => shape("path", { class: className, d: `M${x(move)} 0V100` });
  const lines = scores.flatMap((own, seat) => {
    const changes = own.slice(1, end + 1).map((score, move) => (score === own[move] ? "" : `H${x(move + 1)}V${y(score)}`));
    const d = `M0 ${y(own[0])}${changes.join("")}H${x(end)}`;
    return ["edge", "line"].map((part) => shape("path", { class: `${part} ${seatClass(seat)}`, d }));
  });
  const marks = chapters.length > 50 ? [] : chapters.filter((each) => each.ply <= end).map((each) => upright(each.ply, "mark"));
  byId("graph").querySelector("svg").replaceChildren(...marks, ...lines, upright(ply, "cursor"));
  const labels = high > low ? shownScores([high, low]) : ["", ""];
  all("#graph small").forEach((node, n) => fill(node, labels[n]));
}
