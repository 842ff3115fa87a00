// Highlighting one algorithm in all figures and tables, and fading the others.

const fading = document.head.appendChild(make("style"));
const highlighter = make("select", { id: "highlight", autocomplete: "off" }, new Option("None", -1));
highlighter.append(...algorithms.map((name, index) => new Option(name, index)));
const legendEntries = all(".legend > span");
const entryOwner = (entry) => ownersOf(entry.querySelector("path"))[0] ?? -1;
const toggleHighlight = (index) => changeView({ highlight: index === view.highlight ? -1 : index });

// The algorithm that a label in a figure names, as in its legend or on an axis; else -1.
function keyOwner(label) {
  const [owner, other] = label?.matches("text") ? ownersOf(label) : [];
  if (owner === undefined || other !== undefined) return -1;
  return label.textContent === algorithms[owner] || label.textContent.includes("…") ? owner : -1;
}

// A pair's strip fades as a whole or not at all: it must go on showing where the highlighted algorithm loses.
function fadeFigures() {
  const others = marksOf(everyAlgorithm.filter((index) => index !== view.highlight));
  const rule = `figure svg ${others}:not(.a${view.highlight}, .strip *) { opacity: 0.22; }`;
  fading.textContent = view.highlight >= 0 ? rule + inOwnColour(view.highlight) : "";
}

function fadeTable(table) {
  const mark = (elements, about) => {
    const look = about.includes(view.highlight) ? "highlighted" : "faded";
    if (about.length) for (const element of elements) element?.classList.add(look);
  };
  for (const row of rowsOf(table)) mark([row], aboutOf(row));
  for (const column of columnsOf(table)) {
    if (column.about.length) mark(elementsOf(column), column.about);
    mark([column.group], aboutOf(column.group));
  }
}

watch(["highlight"], () => {
  highlighter.value = view.highlight;
  document.body.classList.toggle("highlighting", view.highlight >= 0);
  for (const entry of legendEntries) entry.ariaPressed = entryOwner(entry) === view.highlight;
  for (const element of all(".highlighted, .faded")) element.classList.remove("highlighted", "faded");
  fadeFigures();
  if (view.highlight >= 0) allTables().forEach(fadeTable);
});
watch(["chosen"], () => {
  for (const index of everyAlgorithm) highlighter.options[index + 1].disabled = !isChosen(index);
});

for (const entry of legendEntries) Object.assign(entry, { role: "button", tabIndex: 0, ariaPressed: "false" });
highlighter.addEventListener("change", () => changeView({ highlight: Number(highlighter.value) }));
onClick(".legend > span", (entry) => toggleHighlight(entryOwner(entry)));
onClick("figure text", (label) => keyOwner(label) >= 0 && toggleHighlight(keyOwner(label)));
document.addEventListener("keydown", (event) => {
  if (["Enter", " "].includes(event.key) && event.target.matches(".legend > span")) {
    event.preventDefault();
    event.target.click();
  }
});
