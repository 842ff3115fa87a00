// A bar that says what the view leaves out, on paper too, with a button to undo each part of it.

const statusBar = make("div", { id: "view", role: "status" });

// With its colour, since a crowded figure has no key to most of its algorithms.
const keyedName = (index) => [dot(colours[index]), algorithms[index]];

function statusLine(lead, rest, undoLabel, changes) {
  const undo = button("undo", undoLabel);
  undo.addEventListener("click", () => changeView(changes));
  return make("p", {}, make("span", {}, make("b", {}, ...lead), " ", rest), undo);
}

function choiceLead() {
  const names = view.chosen.map(keyedName);
  if (names.length === 2) return [...names[0], " against ", ...names[1], "."];
  if (names.length > 4) return [`Only ${names.length} algorithms.`];
  return ["Only ", ...names.flatMap((name, place) => [...name, place < names.length - 1 ? ", " : "."])];
}

function choiceLine() {
  const rest = `Text and verdicts are those of the full report, with all ${algorithms.length} algorithms.`;
  return statusLine(choiceLead(), rest, "Show all", { chosen: [] });
}

function filterLine() {
  const lead = `${tally.value} “${view.filter.trim()}”.`;
  return statusLine([lead], "Totals stay those of all problems.", "Show all", { filter: "" });
}

function highlightLine() {
  return statusLine([...keyedName(view.highlight), " is highlighted."], "", "Undo", { highlight: -1 });
}

watch(["chosen", "highlight", "filter"], () => {
  statusBar.replaceChildren(
    ...(isNarrowed() ? [choiceLine()] : []),
    ...(view.filter.trim() ? [filterLine()] : []),
    ...(view.highlight >= 0 ? [highlightLine()] : []),
  );
});
document.querySelector("main").before(statusBar);
