// A table as CSV, with the rows and columns that are shown.

const inWords = (name) => name.replace(/[A-Z]/g, (capital) => ` ${capital.toLowerCase()}`);
const noteOf = (cell) => cell.mark || (hasValue(cell) || isMissing(cell.text) ? "" : cell.text);

// A printed column as columns of [heading, ...fields], with one number a field. Marks and words go to one of notes.
function csvColumns(printed, heading) {
  const cells = cellsOf(printed).filter(({ row }) => !isLeftOut(row));
  cells.sort((a, b) => a.row.sectionRowIndex - b.row.sectionRowIndex);
  const column = (ending, fieldOf) => [heading + ending, ...cells.map((cell) => fieldOf(cell) ?? "")];
  const names = Object.keys(listsOf(printed)).filter((name) => name !== "mark");
  if (!names.length) return [column("", (cell) => cell.text)];
  const columns = names.map((name) => {
    if (name === "value") return column(names.includes("to") ? " from" : "", ({ numbers }) => numbers.value);
    if (name === "to") return column(" to", ({ numbers }) => numbers.to ?? numbers.value);
    return column(` ${inWords(name)}`, ({ numbers }) => numbers[name]);
  });
  return cells.some(noteOf) ? [...columns, column(" note", noteOf)] : columns;
}

// A heading starts with its group. One that repeats, as "95% interval" may, starts with that of the column before it.
function csvHeadings(columns) {
  const full = columns.map(({ group, heading }) => `${textOf(group).trim()} ${heading}`.trim());
  const repeats = (heading) => full.indexOf(heading) !== full.lastIndexOf(heading);
  return full.map((heading, index) => {
    const qualifies = index > 0 && repeats(heading) && !repeats(full[index - 1]) && !columns[index].about.length;
    return qualifies ? `${full[index - 1]} ${columns[index].heading}` : heading;
  });
}

function numberRepeatedHeadings(columns) {
  const taken = new Set();
  for (const column of columns) {
    const heading = column[0];
    for (let number = 2; taken.has(column[0]); number++) column[0] = `${heading} (${number})`;
    taken.add(column[0]);
  }
}

function csvField(value) {
  if (typeof value === "number") return String(value).replace("Infinity", "inf");
  const text = /^\s*[=+\-@]/.test(value) ? `'${value}` : value;
  return /[",;\r\n]/.test(text) ? `"${text.replaceAll('"', '""')}"` : text;
}

function csvOf(table) {
  const headings = csvHeadings(columnsOf(table));
  const shown = columnsOf(table).filter(({ header }) => !isLeftOut(header));
  const columns = shown.flatMap((column) => csvColumns(column, headings[column.index]));
  numberRepeatedHeadings(columns);
  return columns[0].map((_, row) => columns.map((cells) => csvField(cells[row])).join(",") + "\n").join("");
}
