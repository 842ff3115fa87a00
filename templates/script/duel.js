// With two algorithms chosen, their own claims stand in place of the leader map and the standings.
// writers/duel_data.py describes the data. Nothing is decided here.

const DUEL_KEY = "Colour: shown to be better at each effort. Thin bar: on average over that span. Grey: undecided. ";
const problemsOf = (duel) => duel.problems ?? problemNames;

// The two sides by their letters.
function duelSides() {
  const [a, b] = view.chosen.map((index) => ({ name: algorithms[index], colour: colours[index] }));
  return { a, b };
}

function spanMark({ start, end, side, isAverage, text }) {
  const mark = make("span", { className: !side ? "observed" : isAverage ? "colour average" : "colour" });
  Object.assign(mark.style, { left: `${start / 10}%`, width: `${(end - start) / 10}%` });
  if (side) {
    mark.style.background = side.colour;
    mark.dataset.tip = text;
  }
  return mark;
}

function spansOf(course, duel, sides) {
  return [...course.matchAll(/([a-z])(\d+)-(\d+)/gi)].map(([, letter, first, last]) => {
    const [[start, , from], [, end, to]] = [duel.points[first], duel.points[last]];
    const [side, isAverage] = [sides[letter.toLowerCase()], letter !== letter.toLowerCase()];
    const efforts = from === to ? `at ${from}` : `from ${from} to ${to}`;
    const text = `${side?.name} is better ${isAverage ? "on average " : ""}${efforts} (${duel.unit})`;
    return { start, end, side, isAverage, text };
  });
}

// The words are for a screen reader and for the download.
function courseCell(spans) {
  const words = spans.filter(({ side }) => side).map(({ text }) => text).join("; ");
  const track = make("div", { className: "track" }, ...spans.map(spanMark));
  return make("td", { className: "course" }, track, make("span", { className: "spoken" }, words));
}

function verdictCell(letter, sides) {
  const side = sides[letter];
  if (side) return make("td", { className: "winner" }, dot(side.colour), side.name);
  return make("td", { className: "open" }, { u: "undecided", i: "identical" }[letter] ?? "not compared");
}

function problemCell(name) {
  const anchor = problems[placeOfProblem.get(name)]?.[1];
  return make("td", {}, anchor ? make("a", { href: `#${anchor}` }, name) : name);
}

function axisHeader({ unit, ticks }) {
  const labels = ticks.map(([position, text]) => {
    const label = make("span");
    label.dataset.label = text;
    label.style.left = `${position / 10}%`;
    return label;
  });
  const axis = make("div", { className: "ticks" }, ...labels);
  return make("th", { scope: "col", className: "course" }, unit[0].toUpperCase() + unit.slice(1), axis);
}

function courseRow(label, course, duel, sides) {
  const along = duel.ticks.length ? [courseCell(spansOf(course, duel, sides))] : [];
  return make("tr", {}, label, ...along, verdictCell(course[0], sides));
}

const problemRow = (index, duel, pair, sides) =>
  courseRow(problemCell(problemsOf(duel)[index]), duel.courses[pair.courses[index]], duel, sides);

function overallRow(duel, pair, sides) {
  const row = courseRow(make("td", {}, "All, on average"), duel.courses[pair.overall], duel, sides);
  return Object.assign(row, { className: "overall" });
}

function duelTable(duel, rows) {
  const along = duel.ticks.length ? [axisHeader(duel)] : [];
  const heading = (text) => make("th", { scope: "col" }, text);
  const head = make("thead", {}, make("tr", {}, heading("Problem"), ...along, heading(duel.verdictHeading)));
  return make("table", { className: along.length ? "along" : "" }, head, make("tbody", {}, ...rows));
}

function tallyLine({ tally: [wins, undecided, losses] }, { a, b }) {
  const bold = (number) => make("b", {}, inFigures(number));
  const count = (side, number) => make("span", {}, dot(side.colour), `${side.name} wins `, bold(number));
  const open = make("span", {}, "undecided ", bold(undecided));
  return make("p", { className: "duel-counts" }, count(a, wins), open, count(b, losses));
}

function duelBox(prefix, duel) {
  const [sides, pair] = [duelSides(), duel.pairs[view.chosen.join(" ")]];
  const title = make("b", {}, `${sides.a.name} against ${sides.b.name}.`);
  const box = make("div", { id: `${prefix}duel`, className: "table duel" }, make("p", { className: "caption" }, title));
  if (!pair) {
    box.firstChild.append(" The report does not compare these two.");
    return box;
  }
  box.firstChild.append(
    " The full report's verdicts on this pair, in place of its summary of all algorithms. ",
    duel.ticks.length ? DUEL_KEY : "",
    `Undecided does not mean equal.${duel.caveat}`,
  );
  const rows = problemsOf(duel).map((_, index) => problemRow(index, duel, pair, sides));
  if (pair.overall) rows.unshift(overallRow(duel, pair, sides));
  const table = duelTable(duel, rows);
  box.append(tallyLine(pair, sides), make("div", { className: "scroll" }, table));
  box.dataset.name = `${prefix}duel`;
  offerDownload(box);
  filterTable(table);
  makeSortable(table);
  return box;
}

// Where many pairs leave a problem's page only a matrix at one effort, the duel has room for its whole course.
function addCoursesToPages(duel) {
  const [sides, pair] = [duelSides(), duel?.pairs[view.chosen.join(" ")]];
  if (!pair || !duel.ticks.length) return;
  problemsOf(duel).forEach((name, index) => {
    const figure = byId(`figure-problem-${index + 1}-comparison`);
    if (!figure || figure.querySelector(".strip")) return;
    const title = make("b", {}, `${sides.a.name} against ${sides.b.name} on ${name}.`);
    const caption = make("p", { className: "caption" }, title, " ", DUEL_KEY);
    const table = duelTable(duel, [problemRow(index, duel, pair, sides)]);
    figure.before(make("div", { className: "table duel" }, caption, table));
  });
}

watch(["chosen"], () => {
  for (const box of all(".duel")) box.remove();
  for (const [prefix, duel] of Object.entries(duels)) {
    const ofAll = all(`[data-name="${prefix}standings"], [data-name="${prefix}leader-map"]`);
    for (const box of ofAll) {
      box.classList.toggle("replaced", view.chosen.length === 2);
      box.dataset.standIn = `${prefix}duel`;
    }
    if (view.chosen.length === 2) ofAll[0]?.before(duelBox(prefix, duel));
  }
  if (view.chosen.length === 2) addCoursesToPages(duels[""]);
});
