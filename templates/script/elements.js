// Finding and making elements. Names are only ever set as text.

const all = (selector, root = document) => [...root.querySelectorAll(selector)];
const byId = (id) => document.getElementById(id);
const isShown = (element) => element.getClientRects().length > 0;
const inFigures = (count) => count.toLocaleString("en");

function make(tag, properties, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children);
  return element;
}

const button = (className, ...children) => make("button", { type: "button", className }, ...children);

function field(label, control, ...rest) {
  return make("div", { className: "field" }, make("label", { htmlFor: control.id }, label), control, ...rest);
}

// The algorithms that a mark of a figure is about, by its classes "a0", "a1" and so on.
function ownersOf(mark) {
  return [...(mark?.classList ?? [])].filter((name) => /^a\d+$/.test(name)).map((name) => Number(name.slice(1)));
}

const marksOf = (indices) => `:is(${indices.map((index) => `.a${index}`).join(",")})`;

// A browser may refuse storage or a new URL, as it does to a preview in a sandboxed frame. The page works without.
function ifAllowed(attempt) {
  try {
    return attempt();
  } catch {
    return null;
  }
}

function onClick(selector, respond) {
  document.addEventListener("click", (event) => {
    const element = event.target.closest(selector);
    if (element) respond(element, event);
  });
}

// Calls `prepare` once, when the element comes within a screen of the window.
const waiting = new Map();
const nearby = new IntersectionObserver(
  (entries) => {
    for (const { target } of entries.filter((entry) => entry.isIntersecting)) {
      nearby.unobserve(target);
      for (const prepare of waiting.get(target)?.splice(0) ?? []) prepare();
    }
  },
  { rootMargin: "100%" },
);

function whenNear(element, prepare) {
  waiting.set(element, [...(waiting.get(element) ?? []), prepare]);
  nearby.observe(element);
}
