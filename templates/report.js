// The page reads fully without this script, which adds every control itself. Names are only ever set as text.
(() => {
  "use strict";
  const all = (selector, root = document) => [...root.querySelectorAll(selector)];
  const byId = (id) => document.getElementById(id);
  const { algorithms, problems } = JSON.parse(byId("study").textContent);
  const nav = document.querySelector("main > nav") ?? document.createElement("nav");

  function make(tag, properties, ...children) {
    const element = Object.assign(document.createElement(tag), properties);
    element.append(...children);
    return element;
  }
  const button = (className, text, properties) => make("button", { type: "button", className, ...properties }, text);

  {% include "tables.js" %}
  {% include "highlight.js" %}
  {% include "navigation.js" %}
  {% include "figures.js" %}

  // Downloads

  function save(name, type, text) {
    const href = URL.createObjectURL(new Blob([text], { type }));
    make("a", { href, download: name }).click();
    setTimeout(() => URL.revokeObjectURL(href), 60000);
  }

  function download(box) {
    if (box.matches("figure")) save(`${box.dataset.name}.svg`, "image/svg+xml", svgOf(box.querySelector("svg")));
    else save(`${box.dataset.name}.csv`, "text/csv", csvOf(box.querySelector("table")));
  }

  // Putting the controls on the page

  const field = (label, control, ...rest) =>
    make("div", { className: "field" }, make("label", { htmlFor: control.id }, label), control, ...rest);
  const panel = make("div", { className: "panel" }, ...nav.childNodes);
  const fields = [];
  if (algorithms.length > 1) fields.push(field("Highlight an algorithm", chooser));
  if (problems.length > 1 && notices.length) fields.push(field("Filter problems", search, tally));
  panel.querySelector("ol")?.after(...fields);
  nav.append(make("div", { className: "bar" }, menu, undo), panel);
  document.head.append(fading);
  document.documentElement.classList.add("scripted");

  for (const entry of legendEntries) Object.assign(entry, { role: "button", tabIndex: 0, ariaPressed: "false" });
  for (const box of all("figure[data-name], .table[data-name]")) {
    const [format, kind] = box.matches("figure") ? ["SVG", "figure"] : ["CSV", "table"];
    const title = `Download this ${kind} as ${format}`;
    box.querySelector("figcaption, .caption")?.append(" ", button("download", format, { title, ariaLabel: title }));
    if (kind === "table") nearby.observe(box);
  }

  function follow(link, event) {
    if (event.ctrlKey || event.metaKey || event.shiftKey) return;
    const id = link.hash.slice(1);
    const index = problems.findIndex(([name, anchor]) => anchor === id && name === link.textContent);
    event.preventDefault();
    go(index < 0 ? id : `problem-${index}`);
  }

  function clickFigure(element) {
    const owner = Math.max(keyOwner(element), keyOwner(element.nextElementSibling));
    if (owner >= 0) toggleHighlight(owner);
  }

  const clicks = {
    'a[href^="#"]': follow,
    "[data-problem]": (cell) => go(`problem-${cell.dataset.problem}`),
    ".download": (control) => download(control.closest("[data-name]")),
    "th:has(.sort)": sortBy,
    ".legend > span": (entry) => toggleHighlight(entryOwner(entry)),
    "figure svg > *": clickFigure,
    ".undo": () => highlight(-1),
    ".show-all": () => filter(""),
    ".menu": () => setMenu(!nav.matches(".open")),
  };
  document.addEventListener("click", (event) => {
    if (!nav.contains(event.target)) setMenu(false);
    const selector = Object.keys(clicks).find((selector) => event.target.closest(selector));
    clicks[selector]?.(event.target.closest(selector), event);
  });
  document.addEventListener("keydown", (event) => {
    if (event.key === "Escape" && event.target !== search) {
      if (nav.matches(".open")) setMenu(false);
      else highlight(-1);
    } else if (event.key === "Enter" && event.target === search) {
      go(`problem-${filter(search.value)}`);
    } else if (["Enter", " "].includes(event.key) && event.target.matches(".legend > span")) {
      event.preventDefault();
      event.target.click();
    }
  });
  document.addEventListener("focusin", ({ target }) => {
    if (target.closest(".table")) makeSortable(target.closest(".table"));
  });
  chooser.addEventListener("change", () => highlight(Number(chooser.value)));
  search.addEventListener("input", () => filter(search.value));
  addEventListener("scroll", markPlace, { passive: true });

  // The browser finds a visible target itself, and keeps the reader's place on going back or reloading.
  function arrive() {
    const id = location.hash.slice(1);
    const unseen = !byId(id) || byId(id).closest("[hidden], details:not([open])");
    const target = reveal(id);
    if (unseen && target) land(target);
    markPlace();
  }
  addEventListener("hashchange", arrive);
  arrive();
})();
