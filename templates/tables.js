// Tables: their values, sorting, and downloads as CSV. Part of report.js.

// The last cell of a row has no closing tag, so it holds the line break that follows.
const textOf = (cell) => cell.textContent.replace(/\n$/, "");
const isMissing = (text) => text === "–" || text === "";

// The table's classes say how many of its first and last columns hold words, however much they look like numbers.
function isText(table, column) {
  const count = (kind) => Number(table.className.match(new RegExp(`${kind}-(\\d+)`))?.[1] ?? 0);
  return column < count("labels") || column >= table.rows[0].cells.length - count("remarks");
}

const firstOrder = new WeakMap();

// The rows in the order in which the page was written, which is that of the columns' lists.
function rowsOf(table) {
  if (!firstOrder.has(table)) firstOrder.set(table, [...table.tBodies[0].rows]);
  return firstOrder.get(table);
}

// A column's first cell lists its numbers: data-value, and others such as data-low and data-out-of. Text has none.
const listsUnder = (header) => rowsOf(header.closest("table"))[0]?.cells[header.cellIndex]?.dataset ?? {};

function cellsUnder(header) {
  const { mark, ...lists } = listsUnder(header);
  const marks = mark?.split(",") ?? [];
  const cells = rowsOf(header.closest("table")).map((row, index) => (
    { row, text: textOf(row.cells[header.cellIndex]), mark: marks[index] ?? "", numbers: {} }
  ));
  for (const [name, list] of Object.entries(lists)) {
    list.split(",").forEach((entry, index) => {
      if (entry) cells[index].numbers[name] = Number(entry);
    });
  }
  return cells;
}

// Sorting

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
  const cells = cellsUnder(header);
  const order = { null: "ascending", ascending: "descending" }[header.getAttribute("aria-sort")];
  for (const other of header.parentNode.cells) other.removeAttribute("aria-sort");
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

// Headers become buttons only when their table comes near the screen or gets the focus.
function makeSortable(box) {
  nearby.unobserve(box);
  if (box.querySelector(".sort") || !box.querySelector("tbody tr + tr")) return;
  for (const header of all("thead th", box)) header.replaceChildren(button("sort", header.textContent));
}
const nearby = new IntersectionObserver(
  (entries) => entries.forEach((entry) => entry.isIntersecting && makeSortable(entry.target)),
  { rootMargin: "100%" },
);

// Downloads

const inWords = (name) => name.replace(/[A-Z]/g, (capital) => ` ${capital.toLowerCase()}`);
const noteOf = (cell) => cell.mark || (hasValue(cell) || isMissing(cell.text) ? "" : cell.text);

// A printed column as columns of [heading, ...fields], with one number a field. Marks and words go to one of notes.
function csvColumns(header) {
  const heading = header.textContent.trim();
  const cells = cellsUnder(header).sort((a, b) => a.row.sectionRowIndex - b.row.sectionRowIndex);
  const column = (ending, fieldOf) => [heading + ending, ...cells.map((cell) => fieldOf(cell) ?? "")];
  const names = Object.keys(listsUnder(header)).filter((name) => name !== "mark");
  if (!names.length) return [column("", (cell) => cell.text)];
  const columns = names.map((name) => {
    if (name === "value") return column(names.includes("to") ? " from" : "", ({ numbers }) => numbers.value);
    if (name === "to") return column(" to", ({ numbers }) => numbers.to ?? numbers.value);
    return column(` ${inWords(name)}`, ({ numbers }) => numbers[name]);
  });
  return cells.some(noteOf) ? [...columns, column(" note", noteOf)] : columns;
}

function csvField(value) {
  if (typeof value === "number") return String(value).replace("Infinity", "inf");
  const text = /^\s*[=+\-@]/.test(value) ? `'${value}` : value;
  return /[",;\r\n]/.test(text) ? `"${text.replaceAll('"', '""')}"` : text;
}

function csvOf(table) {
  const columns = [...table.rows[0].cells].flatMap(csvColumns);
  return columns[0].map((_, row) => columns.map((cells) => csvField(cells[row])).join(",") + "\n").join("");
}
