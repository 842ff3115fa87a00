// Following links, and marking the reader's place in the contents.

// A problem without a page has a row in a table, which takes over its id when it is first asked for.
function targetOf(id) {
  const index = Number(id.match(/^problem-(\d+)$/)?.[1]);
  if (problems[index]?.[1] !== "other-problems") return byId(id);
  const [row] = all("#other-problems table").flatMap(problemRows).find((entry) => entry[1] === index) ?? [];
  if (!row) return byId("other-problems");
  byId(id)?.removeAttribute("id");
  return Object.assign(row, { id });
}

// Undoes what hides the target, and returns it or what stands in its place.
function reveal(target) {
  if (target.closest(".unmatched")) {
    applyView({ filter: "" });
    writeUrl();
  }
  for (let box = target.closest("details"); box; box = box.parentNode.closest("details")) box.open = true;
  for (const row of all("tr.sought")) row.classList.remove("sought");
  if (target.matches("tr")) target.classList.add("sought");
  return byId(target.closest(".replaced")?.dataset.standIn) ?? target;
}

function go(id) {
  const target = targetOf(id);
  if (!target) return;
  setMenu(false);
  location.hash = target.id;
  const shown = reveal(target);
  if (!shown.hasAttribute("tabindex")) shown.tabIndex = -1;
  shown.focus({ preventScroll: true });
  land(shown);
}

// The browser finds a visible target itself, and keeps the reader's place on going back.
function arrive() {
  const id = location.hash.slice(1);
  const found = byId(id);
  const target = targetOf(id);
  // Going back to a view whose filter hides its own anchor must not undo that filter.
  if (!target || (target.closest(".unmatched") && history.state?.filter)) return;
  const isUnseen = target !== found || target.closest(".unmatched, .replaced, details:not([open])");
  const shown = reveal(target);
  if (isUnseen) land(shown);
}

// The view may have moved the target since the browser found it. If the filter hides the target, the filter is the
// later wish, and stays.
function arriveFirst() {
  const isReload = performance.getEntriesByType("navigation")[0]?.type === "reload";
  const target = targetOf(location.hash.slice(1));
  const shown = target && !target.closest(".unmatched") ? reveal(target) : null;
  if (isReload) returnAfterReload();
  else if (shown) land(shown);
}

function markPlace() {
  const atEnd = scrollY > 0 && scrollY + innerHeight >= document.documentElement.scrollHeight - 2;
  const box = (link) => byId(link.hash.slice(1))?.getBoundingClientRect() ?? new DOMRect();
  const line = Math.min(innerHeight / 4, 110);
  const sections = all("ol a", nav);
  // The last sections may be too short to reach the top of the window.
  const asked = sections.find((link) => link.hash === location.hash && box(link).top >= 0);
  const section = atEnd ? (asked ?? sections.at(-1)) : (sections.findLast((a) => box(a).top <= line) ?? sections[0]);
  const problem = all(".index a", nav).find((link) => box(link).top <= line && box(link).bottom > line);
  for (const link of all("[aria-current]", nav)) link.removeAttribute("aria-current");
  for (const link of [section, problem]) link?.setAttribute("aria-current", "location");
  menu.dataset.place = (problem ?? section)?.textContent ?? "";
}

onClick('a[href^="#"]', (link, event) => {
  if (event.ctrlKey || event.metaKey || event.shiftKey) return;
  event.preventDefault();
  const id = link.getAttribute("href").slice(1);
  const index = link.querySelector("[data-problem]")?.dataset.problem ?? placeOfProblem.get(link.textContent);
  go(problems[index]?.[1] === id ? `problem-${index}` : id);
});
addEventListener("hashchange", arrive);
addEventListener("scroll", markPlace, { passive: true });
watch(["chosen", "filter"], markPlace);
