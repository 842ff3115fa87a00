// With two algorithms chosen, their own claims stand in place of the leader map and the standings.
// writers/duel_data.py describes the data. Nothing is decided here.

const SPARE_COLOURS = ["#0072b2", "#d55e00"];

// The two sides by their letters. Among very many algorithms two may share a colour, which would hide who wins.
function duelSides() {
  const [a, b] = view.chosen.map((index) => ({ name: algorithms[index], colour: colours[index] }));
  if (a.colour === b.colour) b.colour = SPARE_COLOURS.find((colour) => colour !== a.colour);
  return { a, b };
}

function spanMark({ start, end, side, isAverage, text }) {
  const mark = make("span", { className: !side ? "observed" : isAverage ? "colour average" : "colour" });
  Object.assign(mark.style, { left: `${start / 10}%`, width: `${(end - start) / 10}%`, background: side?.colour ?? "" });
  if (side) mark.dataset.tip = text;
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
  if (side) return make("td", {}, dot(side.colour), side.name);
  return make("td", { className: "open" }, { u: "undecided", i: "identical" }[letter] ?? "not compared");
}

function problemCell(name) {
  const anchor = problems[placeOfProblem.get(name)]?.[1];
  return make("td", {}, anchor ? make("a", { href: `#${anchor}` }, name) : name);
}

function suiteRow(suite, duel, sides) {
  const side = sides[suite.axis];
  const text = `${side?.name} is better on average over these problems and the whole axis`;
  const spans = "axis" in suite ? [{ start: 0, end: 1000 }] : [];
  if (side) spans.push({ start: 0, end: 1000, side, isAverage: true, text });
  const course = duel.ticks.length ? [courseCell(spans)] : [];
  const verdict = verdictCell(suite.solve_time ?? suite.end, sides);
  return make("tr", { className: "suite" }, make("td", {}, "All, on average"), ...course, verdict);
}

function axisHeader({ unit, ticks }) {
  const labels = ticks.map(([position, text]) => {
    const label = make("span");
    label.dataset.label = text;
    label.style.left = `${position / 10}%`;
    return label;
  });
  const axis = make("div", { className: "ticks" }, ...labels);
  return make("th", { scope: "col", className: "course" }, `Better, by ${unit}`, axis);
}

function duelTable(duel, pair, sides) {
  const hasAxis = duel.ticks.length > 0;
  const heading = (text) => make("th", { scope: "col" }, text);
  const head = make("tr", {}, heading("Problem"), ...(hasAxis ? [axisHeader(duel)] : []), heading(duel.verdictHeading));
  const body = make("tbody");
  if (Object.keys(pair.suite).length) body.append(suiteRow(pair.suite, duel, sides));
  (duel.problems ?? problemNames).forEach((name, index) => {
    const course = duel.courses[pair.courses[index]];
    const along = hasAxis ? [courseCell(spansOf(course, duel, sides))] : [];
    body.append(make("tr", {}, problemCell(name), ...along, verdictCell(course[0], sides)));
  });
  return make("table", { className: hasAxis ? "along" : "" }, make("thead", {}, head), body);
}

function tallyLine({ tally: [wins, undecided, losses] }, { a, b }) {
  const count = (side, number) => make("span", {}, dot(side.colour), `${side.name} wins `, make("b", {}, inFigures(number)));
  const open = make("span", {}, "undecided ", make("b", {}, inFigures(undecided)));
  return make("p", { className: "tally" }, count(a, wins), open, count(b, losses));
}

function duelBox(prefix, duel) {
  const [sides, pair] = [duelSides(), duel.pairs[view.chosen.join(" ")]];
  const title = make("b", {}, `${sides.a.name} against ${sides.b.name}.`);
  const box = make("div", { className: "table duel" }, make("p", { className: "caption" }, title));
  if (!pair) {
    box.firstChild.append(" The report does not compare these two.");
    return box;
  }
  const key = "Colour: shown to be better at each effort. Thin bar: on average over that span. Grey: undecided. ";
  box.firstChild.append(
    ` The full report's verdicts on this pair, in place of the standings and the leader map. `,
    duel.ticks.length ? key : "",
    `Undecided does not mean equal.${duel.caveat}`,
  );
  const table = duelTable(duel, pair, sides);
  box.append(tallyLine(pair, sides), make("div", { className: "scroll" }, table));
  box.dataset.name = `${prefix}duel`;
  offerDownload(box);
  filterTable(table);
  return box;
}

watch(["chosen"], () => {
  for (const box of all(".duel")) box.remove();
  for (const [prefix, duel] of Object.entries(duels)) {
    const ofAll = all(`[data-name="${prefix}standings"], [data-name="${prefix}leader-map"]`);
    for (const box of ofAll) box.classList.toggle("replaced", view.chosen.length === 2);
    if (view.chosen.length === 2) ofAll[0]?.before(duelBox(prefix, duel));
  }
});
