// A bar that says what the view leaves out, on paper too, with a button to undo each part of it.

const statusBar = make("div", { id: "view", role: "status" });

function statusLine(name, lead, rest, undoLabel, changes) {
  const undo = button("undo", undoLabel);
  undo.addEventListener("click", () => changeView(changes));
  return make("p", { className: name }, make("span", {}, make("b", {}, lead), " ", rest), undo);
}

function choiceLine() {
  const names = view.chosen.map((index) => algorithms[index]);
  const few = names.length === 1 ? `Only ${names[0]}.` : `Only ${names.length} algorithms.`;
  const lead = names.length === 2 ? `${names[0]} against ${names[1]}.` : few;
  const rest = `Text and verdicts are those of the full report, with all ${algorithms.length} algorithms.`;
  return statusLine("of-choice", lead, rest, "Show all", { chosen: [] });
}

function filterLine() {
  const lead = `${tally.value} “${view.filter.trim()}”.`;
  return statusLine("of-filter", lead, "Totals stay those of all problems.", "Show all", { filter: "" });
}

const highlightLine = () =>
  statusLine("of-highlight", `${algorithms[view.highlight]} is highlighted.`, "", "Undo", { highlight: -1 });

watch(["chosen", "highlight", "filter"], () => {
  statusBar.replaceChildren(
    ...(isNarrowed() ? [choiceLine()] : []),
    ...(view.filter.trim() ? [filterLine()] : []),
    ...(view.highlight >= 0 ? [highlightLine()] : []),
  );
});
document.querySelector("main").before(statusBar);
