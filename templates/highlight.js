// Highlighting one algorithm in all figures and tables. Part of report.js.

const fading = make("style");
const chooser = make("select", { id: "highlight" }, new Option("None", -1));
chooser.append(...algorithms.map((name, index) => new Option(name, index)));
const undo = button("undo", "", { hidden: true, title: "Stop highlighting (Esc)" });
const legendEntries = all(".legend > span");
const ownerOf = (mark) => Number(mark?.getAttribute("class")?.match(/^a(\d+)$/)?.[1] ?? -1);
const entryOwner = (entry) => ownerOf(entry.querySelector("path"));

// The algorithm that this element names in a figure's own legend, where a label follows its sample; else -1.
function keyOwner(label) {
  const owner = label?.matches("text") ? ownerOf(label.previousElementSibling) : -1;
  return owner >= 0 && (label.textContent === algorithms[owner] || label.textContent.includes("…")) ? owner : -1;
}

function markTable(table, name) {
  const spellings = [name, ...[`${name} †`, `${name} *`].filter((marked) => !algorithms.includes(marked))];
  const isNamed = (cell) => spellings.includes(textOf(cell));
  const headers = [...table.rows[0].cells];
  // With a row for each problem, the algorithms are columns.
  const byProblem = headers[0].textContent === "Problem";
  for (const [column, header] of headers.entries()) {
    const cells = () => [...table.rows].map((row) => row.cells[column]);
    if (!isText(table, column)) {
      if (byProblem && isNamed(header)) for (const cell of cells()) cell.classList.add("chosen");
    } else if (header.textContent !== "Problem") {
      const alone = header.textContent === "Leader";
      for (const cell of cells().slice(1).filter(isNamed)) (alone ? cell : cell.parentNode).classList.add("chosen");
    }
  }
}

function highlight(index) {
  const active = index >= 0;
  chooser.value = index;
  undo.hidden = !active;
  undo.textContent = algorithms[index] ?? "";
  undo.ariaLabel = `Stop highlighting ${undo.textContent}`;
  document.body.classList.toggle("highlighting", active);
  fading.textContent = active ? `figure svg [class^="a"]:not(.a${index}) { opacity: 0.12; }` : "";
  for (const entry of legendEntries) entry.setAttribute("aria-pressed", entryOwner(entry) === index);
  for (const element of all(".chosen")) element.classList.remove("chosen");
  if (active) for (const table of all(".table table")) markTable(table, algorithms[index]);
}
const toggleHighlight = (index) => highlight(index === Number(chooser.value) ? -1 : index);
