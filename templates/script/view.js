// The view: which algorithms are chosen, which is highlighted, and the filter. It is kept in the URL's query, by name,
// which leaves the fragment to anchors.

const view = { chosen: [], highlight: -1, filter: "" }; // If none is chosen, all are shown.
const everyAlgorithm = algorithms.map((_, index) => index);
const isChosen = (index) => !view.chosen.length || view.chosen.includes(index);
const isNarrowed = () => !everyAlgorithm.every(isChosen);
const watchers = [];

// Calls `update` whenever one of these parts of the view changes.
const watch = (parts, update) => watchers.push({ parts, update });

function viewInUrl() {
  const query = new URLSearchParams(location.search);
  return {
    chosen: everyAlgorithm.filter((index) => query.getAll("show").includes(algorithms[index])),
    highlight: algorithms.indexOf(query.get("highlight")),
    filter: query.get("filter") ?? "",
  };
}

function writeUrl() {
  const url = new URL(location.href);
  const query = url.searchParams;
  for (const key of ["show", "highlight", "filter"]) query.delete(key);
  for (const index of view.chosen) query.append("show", algorithms[index]);
  if (view.highlight >= 0) query.set("highlight", algorithms[view.highlight]);
  if (view.filter.trim()) query.set("filter", view.filter);
  ifAllowed(() => history.replaceState({ filter: view.filter }, "", url));
}

function applyView(changes) {
  const before = { ...view };
  Object.assign(view, changes);
  if (!isChosen(view.highlight)) view.highlight = -1;
  const hasChanged = (part) => String(view[part]) !== String(before[part]);
  for (const { parts, update } of watchers) if (parts.some(hasChanged)) update();
}

function changeView(changes) {
  keepingPlace(() => applyView(changes));
  writeUrl();
}

addEventListener("popstate", () => applyView(viewInUrl()));
