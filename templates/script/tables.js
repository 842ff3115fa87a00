// Reading a table: its columns, their numbers, and whom its rows and columns are about.

// The last cell of a row has no closing tag, so it holds the line break that follows.
const textOf = (cell) => cell?.textContent.replace(/\n$/, "") ?? "";
const isMissing = (text) => text === "–" || text === "";
const aboutOf = (element) => element?.dataset.about?.split(" ").map(Number) ?? [];
const allTables = () => all(".table table");

function remembered(compute) {
  const results = new WeakMap();
  return (key) => results.get(key) ?? results.set(key, compute(key)).get(key);
}

// The rows in the order in which the page was written, which is that of the columns' lists.
const rowsOf = remembered((table) => [...table.tBodies[0].rows]);

// Each column with its header, and the header of its group if it has one.
const columnsOf = remembered((table) => {
  const [first, second] = table.tHead.rows;
  const below = [...(second?.cells ?? [])];
  const columns = [...first.cells].flatMap((cell) =>
    second ? below.splice(0, cell.colSpan).map((header) => ({ header, group: cell })) : [{ header: cell }],
  );
  return columns.map(({ header, group }, index) => {
    const about = [...new Set([...aboutOf(group), ...aboutOf(header)])];
    return { table, index, header, group, about, heading: textOf(header).trim() };
  });
});

const elementsOf = ({ table, header, index }) => [header, ...rowsOf(table).map((row) => row.cells[index])];

// A column's first cell lists its numbers: data-value, and others such as data-low and data-out-of. Text has none.
const listsOf = ({ table, index }) => rowsOf(table)[0]?.cells[index]?.dataset ?? {};

function cellsOf(column) {
  const { mark, ...lists } = listsOf(column);
  const marks = mark?.split(",") ?? [];
  const cells = rowsOf(column.table).map((row, index) => (
    { row, text: textOf(row.cells[column.index]), mark: marks[index] ?? "", numbers: {} }
  ));
  for (const [name, list] of Object.entries(lists)) {
    list.split(",").forEach((entry, index) => {
      if (entry) cells[index].numbers[name] = Number(entry);
    });
  }
  return cells;
}

// The choice of algorithms and the filter each leave rows out with a class of their own.
const isLeftOut = (element) => element.matches(".unchosen, .unmatched");

// A table that the view has emptied keeps its caption, and says why.
function noteIfEmpty(table) {
  const box = table.closest(".table");
  const aboutSome = columnsOf(table).filter(({ about }) => about.length);
  const hasNoColumns = aboutSome.length > 0 && aboutSome.every(({ header }) => isLeftOut(header));
  const isEmpty = hasNoColumns || (rowsOf(table).length > 0 && rowsOf(table).every(isLeftOut));
  box.classList.toggle("emptied", isEmpty);
  if (isEmpty && !box.querySelector(".nothing")) {
    box.append(make("p", { className: "nothing" }, "Nothing in this table belongs to the present view."));
  }
}
