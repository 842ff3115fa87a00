// Filtering problems by name: their pages, their full tables, and their rows in every table.

const search = make("input", { id: "filter", type: "search", placeholder: "Part of a name", autocomplete: "off" });
const tally = make("output", { id: "matches" });
const problemNames = problems.map(([name]) => name);
const placeOfProblem = new Map(problemNames.map((name, index) => [name, index]));
let matching = problems.map(() => true);

// A number in a word must be the whole number in the name, so that "f1" finds neither "f11" nor "f10".
function withWholeNumbers(word) {
  const literal = word.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&");
  return new RegExp(`${/^\d/.test(word) ? "(?:^|\\D)0*" : ""}${literal}${/\d$/.test(word) ? "(?!\\d)" : ""}`);
}

// Which problems match, by the strictest reading of the text that finds any.
function matchProblems(text) {
  const wordsOf = (phrase) => phrase.toLowerCase().split(/\s+/).filter(Boolean);
  const words = wordsOf(text);
  const patterns = words.map(withWholeNumbers);
  const names = problemNames.map((name) => wordsOf(name).join(" "));
  const readings = [
    (name) => name === words.join(" "),
    (name) => patterns.every((pattern) => pattern.test(name)),
    (name) => words.every((word) => name.includes(word)),
  ];
  return names.map(readings.find((reading) => names.some(reading)) ?? readings[0]);
}

// The rows of a table that are about one problem, each with the place of that problem.
const problemRows = remembered((table) => {
  const column = columnsOf(table).find(({ heading }) => heading === "Problem");
  const rows = column ? rowsOf(table).map((row) => [row, placeOfProblem.get(textOf(row.cells[column.index]))]) : [];
  return rows.filter(([, index]) => index !== undefined);
});

function filterTable(table) {
  for (const [row, index] of problemRows(table)) row.classList.toggle("unmatched", !matching[index]);
  if (problemRows(table).length) noteIfEmpty(table);
}

function filterPage() {
  const text = view.filter.trim();
  if (search.value !== view.filter) search.value = view.filter;
  matching = matchProblems(text);
  for (const part of all('.part[id^="problem-"], [id*="tables-"]')) {
    const index = part.id.match(/^(?:problem|tables)-(\d+)$/)?.[1] ?? furtherTables[part.id];
    if (index in matching) part.classList.toggle("unmatched", !matching[index]);
  }
  allTables().forEach(filterTable);
  const hasOthers = problems.some(([, anchor], index) => anchor === "other-problems" && matching[index]);
  byId("other-problems")?.classList.toggle("unmatched", !hasOthers);
  for (const link of all(".index a", nav)) link.hidden = Boolean(byId(link.hash.slice(1))?.matches(".unmatched"));
  const count = matching.filter(Boolean).length;
  const verb = count === 1 ? "matches" : "match";
  tally.value = text ? `${inFigures(count)} of ${inFigures(problems.length)} problems ${verb}` : "";
}

watch(["filter"], filterPage);
search.addEventListener("input", () => changeView({ filter: search.value }));
search.addEventListener("keydown", (event) => {
  if (event.key !== "Enter" || !matching.includes(true)) return;
  event.preventDefault();
  go(`problem-${matching.indexOf(true)}`);
});
