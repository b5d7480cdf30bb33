// Making elements. Users' text only ever becomes text nodes.
const SVG = "http://www.w3.org/2000/svg";
const byId = (id) => document.getElementById(id);
const all = (selector, root = document) => [...root.querySelectorAll(selector)];
const grouped = (number) => number.toLocaleString("en-US");
const counted = (number, noun) => `${grouped(number)} ${noun}${number === 1 ? "" : "s"}`;
const listed = (words) => [words.slice(0, -1).join(", "), words.at(-1)].filter(Boolean).join(" and ");
const hasModifier = (event) => event.ctrlKey || event.metaKey || event.altKey;

/** Round to two decimals or three digits, unless that makes different scores look alike. */
function shownScores(scores) {
  for (let digits = 2; ; digits++) {
    const rounded = scores.map((score) => Number(Math.abs(score) >= 1 ? score.toFixed(digits) : (score ?? 0).toPrecision(digits + 1)));
    if (new Set(rounded).size === new Set(scores).size || digits > 10) return rounded.map((score, n) => (scores[n] === null ? "?" : String(score)));
  }
}

/** Keep a name that reads from right to left from reordering the numbers beside it. */
function isolated(text) {
  const names = run?.right_to_left ?? [];
  if (typeof text !== "string" || !names.length) return text;
  const pattern = names.map((name) => name.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&")).join("|");
  return text.replace(new RegExp(pattern, "g"), "\u2068$&\u2069");
}

/** Replace a node's children. A name that stands alone is isolated by the style sheet. */
function fill(node, ...children) {
  const isName = children.length === 1 && run?.right_to_left.includes(children[0]);
  node.replaceChildren(...(isName ? children : children.map(isolated)));
  return node;
}

function element(tag, className, ...children) {
  const node = document.createElement(tag);
  if (className) node.className = className;
  return fill(node, ...children);
}

function shape(tag, attributes, ...children) {
  const node = document.createElementNS(SVG, tag);
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, value);
  return fill(node, ...children);
}

function button(action, ...children) {
  const node = element("button", "", ...children);
  node.addEventListener("click", action);
  return node;
}

function link(place, ...children) {
  return Object.assign(element("a", "", ...children), { href: addressOf(place) });
}
