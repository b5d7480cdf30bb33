// Making elements. Users' text only ever becomes text nodes.
const byId = (id) => document.getElementById(id);
const all = (selector, root = document) => [...root.querySelectorAll(selector)];
const grouped = (number) => number.toLocaleString("en-US");
const counted = (number, noun) => `${grouped(number)} ${noun}${number === 1 ? "" : "s"}`;
const shownScore = (score) => String(Number(score.toPrecision(10)));
const hasModifier = (event) => event.ctrlKey || event.metaKey || event.altKey;

function element(tag, className, ...children) {
  const node = document.createElement(tag);
  if (className) node.className = className;
  node.append(...children);
  return node;
}

function button(action, ...children) {
  const node = element("button", "", ...children);
  node.addEventListener("click", action);
  return node;
}

function link(place, ...children) {
  return Object.assign(element("a", "", ...children), { href: addressOf(place) });
}
