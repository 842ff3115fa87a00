// Sorting a table by a column.

const naturally = new Intl.Collator("en", { numeric: true }).compare;
const hasValue = (cell) => "value" in cell.numbers;
// In either direction, numbers come first, then words, then empty cells.
const groupOf = (cell) => (hasValue(cell) ? 0 : isMissing(cell.text) ? 2 : 1);

function compareCells(a, b) {
  if (!hasValue(a)) return naturally(a.text, b.text);
  const size = ({ numbers }) => (numbers.outOf ? numbers.value / numbers.outOf : numbers.value);
  const end = ({ numbers }) => numbers.to ?? numbers.value;
  return size(a) - size(b) || end(a) - end(b) || 0; // Infinity minus itself is NaN.
}

function sortBy(header) {
  const table = header.closest("table");
  const column = columnsOf(table).find((each) => each.header === header);
  const cells = cellsOf(column);
  const order = { null: "ascending", ascending: "descending" }[header.getAttribute("aria-sort")];
  for (const other of all("th", table)) other.removeAttribute("aria-sort");
  if (order) {
    header.setAttribute("aria-sort", order);
    const sign = order === "ascending" ? 1 : -1;
    cells.sort((a, b) => groupOf(a) - groupOf(b) || sign * compareCells(a, b));
  }
  const body = table.tBodies[0];
  body.replaceChildren(); // Taking rows out one by one is slow in a long table.
  for (const { row } of cells) body.append(row);
  table.parentNode.scrollTop = 0;
}

function makeSortable(table) {
  if (table.querySelector(".sort") || rowsOf(table).length < 2) return;
  for (const { header } of columnsOf(table)) {
    if (!header.matches(".course") && header.textContent.trim()) header.append(button("sort", ...header.childNodes));
  }
}

onClick("th:has(.sort)", sortBy);
// Headers become buttons only when their table comes near the screen or gets the focus.
for (const box of all(".table")) whenNear(box, () => makeSortable(box.querySelector("table")));
document.addEventListener("focusin", ({ target }) => {
  const table = target.closest(".table")?.querySelector("table");
  if (table) makeSortable(table);
});
