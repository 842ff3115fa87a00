// Choosing which algorithms to see. This only hides: every number and verdict stays that of the full report.

const hiding = document.head.appendChild(make("style"));
const tickBoxes = algorithms.map(() => make("input", { type: "checkbox", autocomplete: "off" }));

function dot(colour) {
  const element = make("span", { className: "colour" });
  element.style.background = colour;
  return element;
}

const choice = make(
  "fieldset",
  { id: "choice", className: "field" },
  make("legend", {}, "Show only (tick two for a duel)"),
  make("div", {}, ...tickBoxes.map((box, index) => make("label", {}, box, dot(colours[index]), algorithms[index]))),
);

// A matrix has a transparent cover over each algorithm's row and column, since its cells are drawn all in one.
const COVER = '[fill-opacity="0"]';

// The thin grey curve of an algorithm in a crowded figure gets its colour back when the reader asks for it.
function inOwnColour(index) {
  const greyCurve = `figure path.a${index}[stroke-width="0.4"][stroke-opacity]`;
  return `${greyCurve} { stroke: ${colours[index]}; stroke-width: 1.2; stroke-opacity: 1; }`;
}

// These would mislead with some algorithms taken out: a gap would mean no leader, and a line would join nobody.
const STAYS_WHOLE = '[data-name$="leader-map"], [data-name$="critical-difference"], [data-name^="trade-off"]';

function hideMarks() {
  const others = marksOf(everyAlgorithm.filter((index) => !isChosen(index)));
  const rules = [
    `figure:not(${STAYS_WHOLE}) svg ${others}:not(${COVER}), .legend > span:has(${others}) { display: none; }`,
    `figure:not(${STAYS_WHOLE}) svg ${others}${COVER} { fill-opacity: 1; opacity: 1 !important; }`,
    ...view.chosen.map(inOwnColour),
  ];
  hiding.textContent = isNarrowed() ? rules.join("\n") : "";
}

const fullHeight = remembered((svg) => svg.viewBox.baseVal.height);

function closeGaps(svg) {
  const height = fullHeight(svg);
  const strips = all(".strip", svg).sort((a, b) => a.dataset.top - b.dataset.top);
  let gap = 0;
  const lift = (group) => group.setAttribute("transform", `translate(0 ${-gap})`);
  for (const strip of strips) {
    lift(strip);
    if (!ownersOf(strip).every(isChosen)) gap += Number(strip.dataset.height);
  }
  all(".after-strips", svg).forEach(lift);
  svg.viewBox.baseVal.height = height - gap;
}

function narrowTable(table) {
  for (const row of rowsOf(table)) row.classList.toggle("unchosen", !aboutOf(row).every(isChosen));
  const columns = columnsOf(table);
  for (const column of columns) {
    const isOut = !column.about.every(isChosen);
    if (isOut === isLeftOut(column.header)) continue;
    for (const cell of elementsOf(column)) cell?.classList.toggle("unchosen", isOut);
  }
  for (const group of new Set(columns.map((column) => column.group).filter(Boolean))) {
    const span = columns.filter((column) => column.group === group && !isLeftOut(column.header)).length;
    group.colSpan = Math.max(span, 1);
    group.classList.toggle("unchosen", !span);
  }
  noteIfEmpty(table);
}

// What is counted or scaled over all algorithms says so, for as long as only some are shown.
for (const box of all("figure[data-name], .table[data-name]")) {
  const meaning = amongAll[box.dataset.name];
  if (!meaning) continue;
  const lead = make("b", {}, `Among all ${algorithms.length} algorithms.`);
  box.querySelector(".scroll, svg, table")?.before(make("p", { className: "of-all" }, lead, " ", meaning));
}

watch(["chosen"], () => {
  tickBoxes.forEach((box, index) => (box.checked = view.chosen.includes(index)));
  document.body.classList.toggle("narrowed", isNarrowed());
  hideMarks();
  all("figure svg:has(.strip)").forEach(closeGaps);
  allTables().forEach(narrowTable);
});

choice.addEventListener("change", () => {
  changeView({ chosen: everyAlgorithm.filter((index) => tickBoxes[index].checked) });
});
