// The page reads fully without this script, which adds every control itself. Names are only ever set as text.
(() => {
  "use strict";
  const all = (selector, root = document) => [...root.querySelectorAll(selector)];
  const byId = (id) => document.getElementById(id);
  const { algorithms, problems } = JSON.parse(byId("study").textContent);
  const nav = document.querySelector("main > nav") ?? document.createElement("nav");
  const compactRows = () => all("#other-problems tbody tr");

  function make(tag, properties, ...children) {
    const element = Object.assign(document.createElement(tag), properties);
    element.append(...children);
    return element;
  }
  const button = (className, text, properties) => make("button", { type: "button", className, ...properties }, text);

  // Reading cells

  const NUMBER = String.raw`([<>]?-?(?:∞|\d[\d,]*(?:\.\d+)?(?:e-?\d+)?)%?)`;
  const BRACKET = String.raw` \((?:${NUMBER} to ${NUMBER}|${NUMBER}/${NUMBER})\)`;
  const CELL = new RegExp(`^${NUMBER}(?: to ${NUMBER}|(?: of |/)${NUMBER}| / ${NUMBER}|${BRACKET})? ?([†*]?)$`);
  // The last cell of a row has no closing tag, so it holds the line break that follows.
  const textOf = (cell) => cell.textContent.replace(/\n$/, "");
  const isMissing = (text) => text === "–" || text === "";

  function number(text) {
    const plain = text.replace(/[,<>]/g, "").replace("∞", "Infinity");
    return plain.endsWith("%") ? Number((plain.slice(0, -1) / 100).toPrecision(12)) : Number(plain);
  }

  // The parts of "<0.0001", "5 to 9", "8 of 10", "60% / 30%", "12.5 (10.1 to 14)", "900 (3/10)" or "85†"; else null.
  function parsed(text) {
    const match = CELL.exec(text.replaceAll("−", "-").replace(/\s/g, " "));
    if (!match) return null;
    const [value, to, total, second, low, high, count, among] = match.slice(1, 9).map((part) => part && number(part));
    const bound = text.match(/^[<>]/)?.[0] ?? "";
    const note = /.[<>]/.test(text) ? text : bound + match[9] || undefined;
    return { value, to, total, second, low, high, count, among, bound, note };
  }

  // The table's classes say how many of its first and last columns hold words, however much they look like numbers.
  function isText(table, column) {
    const count = (kind) => Number(table.className.match(new RegExp(`${kind}-(\\d+)`))?.[1] ?? 0);
    return column < count("labels") || column >= table.rows[0].cells.length - count("remarks");
  }

  // Sorting

  const naturally = new Intl.Collator("en", { numeric: true }).compare;
  const firstOrder = new WeakMap();

  function sortKey(text) {
    const cell = parsed(text);
    if (!cell) return null;
    const share = cell.total ? cell.value / cell.total : cell.value;
    return [share, "<=>".indexOf(cell.bound || "="), cell.to ?? cell.value];
  }

  function sortBy(header) {
    const table = header.closest("table");
    const body = table.tBodies[0];
    if (!firstOrder.has(body)) firstOrder.set(body, [...body.rows]);
    const order = { null: "ascending", ascending: "descending" }[header.getAttribute("aria-sort")];
    for (const cell of header.parentNode.cells) cell.removeAttribute("aria-sort");
    const numeric = !isText(table, header.cellIndex);
    const entries = firstOrder.get(body).map((row) => {
      const text = textOf(row.cells[header.cellIndex]);
      const key = numeric ? sortKey(text) : null;
      return { row, text, key, rank: key ? 0 : isMissing(text) ? 2 : 1 };
    });
    if (order) {
      header.setAttribute("aria-sort", order);
      const sign = order === "ascending" ? 1 : -1;
      const compare = (a, b) =>
        a.key ? a.key[0] - b.key[0] || a.key[1] - b.key[1] || a.key[2] - b.key[2] || 0 : naturally(a.text, b.text);
      entries.sort((a, b) => a.rank - b.rank || sign * compare(a, b));
    }
    body.replaceChildren(); // Taking rows out one by one is slow in a long table.
    for (const { row } of entries) body.append(row);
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

  // Highlighting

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

  // Filtering

  const search = make("input", { id: "filter", type: "search", placeholder: "Part of a name", autocomplete: "off" });
  const tally = make("output", { id: "matches" });
  // The sections say what they leave out, on paper too.
  const notices = all("#problems > h2, #tables > h2").map((heading) => {
    const notice = make("p", { className: "filtered", hidden: true }, make("span"), " ", button("show-all", "Show all"));
    heading.after(notice);
    return notice;
  });

  function filter(text) {
    if (search.value !== text) search.value = text;
    const words = text.toLowerCase().split(/\s+/).filter(Boolean);
    const matches = (name) => words.every((word) => name.toLowerCase().includes(word));
    const show = (element, shown) => element?.toggleAttribute("hidden", !shown);
    const found = problems.map(([name]) => matches(name));
    found.forEach((shown, index) => [byId(`problem-${index}`), byId(`tables-${index}`)].forEach((e) => show(e, shown)));
    const rows = compactRows();
    for (const row of rows) show(row, matches(row.cells[0].textContent));
    show(byId("other-problems"), rows.some((row) => !row.hidden));
    for (const link of all(".index a", nav)) show(link, !byId(link.hash.slice(1))?.hidden);
    const [count, total] = [found.filter(Boolean).length, found.length];
    const share = `${count.toLocaleString("en")} of ${total.toLocaleString("en")} problems`;
    tally.value = words.length ? `${share} ${count === 1 ? "matches" : "match"}` : "";
    for (const notice of notices) {
      show(notice, words.length);
      notice.firstChild.textContent = `${tally.value} “${text.trim()}”.`;
    }
    markPlace();
    return found.indexOf(true);
  }

  // Finding one's way

  const menu = button("menu", "Contents", { ariaExpanded: "false" });

  function setMenu(open) {
    nav.classList.toggle("open", open);
    menu.setAttribute("aria-expanded", open);
  }

  // A compact row gets its id when it is first asked for.
  function targetOf(id) {
    const name = problems[id.match(/^problem-(\d+)$/)?.[1]]?.[0];
    if (byId(id) || name === undefined) return byId(id);
    const row = compactRows().find((row) => row.cells[0].textContent === name);
    return row ? Object.assign(row, { id }) : byId("other-problems");
  }

  function reveal(id) {
    const target = targetOf(id);
    if (target?.closest("[hidden]")) filter("");
    for (let box = target?.closest("details"); box; box = box.parentNode.closest("details")) box.open = true;
    for (const row of all("tr.sought")) row.classList.remove("sought");
    if (target?.matches("tr")) target.classList.add("sought");
    return target;
  }

  // Problem pages take their true height only as they come near the screen, which moves the target for a few frames.
  function land(target, frames = 3) {
    target.scrollIntoView();
    markPlace();
    if (frames) requestAnimationFrame(() => land(target, frames - 1));
  }

  function go(id) {
    setMenu(false);
    const target = reveal(id);
    if (!target) return;
    location.hash = target.id;
    land(target);
  }

  function markPlace() {
    const atEnd = scrollY > 0 && scrollY + innerHeight >= document.documentElement.scrollHeight - 2;
    const box = (link) => byId(link.hash.slice(1))?.getBoundingClientRect() ?? new DOMRect();
    const line = Math.min(innerHeight / 4, 110);
    const sections = all("ol a", nav);
    // The last sections may be too short to reach the top of the window.
    const asked = sections.find((link) => link.hash === location.hash && box(link).top >= 0);
    const section = atEnd ? (asked ?? sections.at(-1)) : (sections.findLast((a) => box(a).top <= line) ?? sections[0]);
    const problem = all(".index a", nav).find((link) => box(link).top <= line && box(link).bottom > line);
    for (const link of all("[aria-current]", nav)) link.removeAttribute("aria-current");
    for (const link of [section, problem]) link?.setAttribute("aria-current", "location");
    menu.dataset.place = (problem ?? section)?.textContent ?? "";
  }

  // Downloads

  function save(name, type, text) {
    const href = URL.createObjectURL(new Blob([text], { type }));
    make("a", { href, download: name }).click();
    setTimeout(() => URL.revokeObjectURL(href), 60000);
  }

  const ENDINGS = {
    to: " to", total: " out of", second: " second", low: " low", high: " high",
    count: " count", among: " count out of", note: " note",
  };

  // A printed column as [header, ...cells] columns with one number a cell. Bounds and marks get a column of notes.
  function csvColumns(table, column) {
    const [header, ...texts] = [...table.rows].map((row) => textOf(row.cells[column]));
    const name = header.trim();
    if (isText(table, column)) return [[name, ...texts]];
    const cells = texts.map((text) => parsed(text) ?? (isMissing(text) ? {} : { note: text }));
    const has = (part) => cells.some((cell) => cell[part] !== undefined);
    const ranged = has("to");
    if (ranged) for (const cell of cells) cell.to ??= cell.value;
    return Object.entries({ value: ranged ? " from" : "", ...ENDINGS })
      .filter(([part]) => part === "value" || has(part))
      .map(([part, ending]) => [name + ending, ...cells.map((cell) => cell[part] ?? "")]);
  }

  function csvField(value) {
    if (typeof value === "number") return String(value).replace("Infinity", "inf");
    const text = /^\s*[=+\-@]/.test(value) ? `'${value}` : value;
    return /[",;\r\n]/.test(text) ? `"${text.replaceAll('"', '""')}"` : text;
  }

  function csvOf(table) {
    const columns = [...table.rows[0].cells].flatMap((_, column) => csvColumns(table, column));
    return columns[0].map((_, row) => columns.map((cells) => csvField(cells[row])).join(",") + "\n").join("");
  }

  // The page's legend entries for the algorithms that a figure draws but has no key to.
  function missingKeys(svg) {
    const keyed = all("text", svg).map(keyOwner);
    const entries = [...(document.querySelector(".legend")?.children ?? [])];
    return entries.filter((entry) => svg.querySelector(`.a${entryOwner(entry)}`) && !keyed.includes(entryOwner(entry)));
  }

  function svgOf(original) {
    const svg = original.cloneNode(true);
    const shape = (tag, attributes, element = document.createElementNS(svg.namespaceURI, tag)) => {
      for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
      return element;
    };
    const ruler = make("canvas").getContext("2d");
    ruler.font = `${10 * svg.getAttribute("font-size")}px ${svg.getAttribute("font-family")}`;
    let { width, height } = original.viewBox.baseVal;
    let x = Infinity;
    for (const entry of missingKeys(original)) {
      const name = algorithms[entryOwner(entry)];
      const length = 20 + Math.ceil(ruler.measureText(name).width / 10);
      if (x + length > width) [x, height] = [4, height + 10];
      width = Math.max(width, length + 8);
      const sample = entry.querySelector("path").cloneNode();
      const label = Object.assign(shape("text", { x: x + 20, y: height - 3 }), { textContent: name });
      svg.append(shape("path", { transform: `translate(${x} ${height - 8}) scale(0.667)` }, sample), label);
      x += length + 8;
    }
    svg.prepend(shape("rect", { width, height, fill: "#ffffff" }));
    shape("svg", { viewBox: `0 0 ${width} ${height}`, width: `${width}pt`, height: `${height}pt` }, svg);
    return new XMLSerializer().serializeToString(svg) + "\n";
  }

  function download(box) {
    if (box.matches("figure")) save(`${box.dataset.name}.svg`, "image/svg+xml", svgOf(box.querySelector("svg")));
    else save(`${box.dataset.name}.csv`, "text/csv", csvOf(box.querySelector("table")));
  }

  // Putting the controls on the page

  const field = (label, control, ...rest) =>
    make("div", { className: "field" }, make("label", { htmlFor: control.id }, label), control, ...rest);
  const panel = make("div", { className: "panel" }, ...nav.childNodes);
  const fields = [];
  if (algorithms.length > 1) fields.push(field("Highlight an algorithm", chooser));
  if (problems.length > 1 && notices.length) fields.push(field("Filter problems", search, tally));
  panel.querySelector("ol")?.after(...fields);
  nav.append(make("div", { className: "bar" }, menu, undo), panel);
  document.head.append(fading);
  document.documentElement.classList.add("scripted");

  for (const entry of legendEntries) Object.assign(entry, { role: "button", tabIndex: 0, ariaPressed: "false" });
  for (const box of all("figure[data-name], .table[data-name]")) {
    const [format, kind] = box.matches("figure") ? ["SVG", "figure"] : ["CSV", "table"];
    const title = `Download this ${kind} as ${format}`;
    box.querySelector("figcaption, .caption")?.append(" ", button("download", format, { title, ariaLabel: title }));
    if (kind === "table") nearby.observe(box);
  }

  function follow(link, event) {
    if (event.ctrlKey || event.metaKey || event.shiftKey) return;
    const id = link.hash.slice(1);
    const index = problems.findIndex(([name, anchor]) => anchor === id && name === link.textContent);
    event.preventDefault();
    go(index < 0 ? id : `problem-${index}`);
  }

  function clickFigure(element) {
    const owner = Math.max(keyOwner(element), keyOwner(element.nextElementSibling));
    if (owner >= 0) toggleHighlight(owner);
  }

  const clicks = {
    'a[href^="#"]': follow,
    "[data-problem]": (cell) => go(`problem-${cell.dataset.problem}`),
    ".download": (control) => download(control.closest("[data-name]")),
    "th:has(.sort)": sortBy,
    ".legend > span": (entry) => toggleHighlight(entryOwner(entry)),
    "figure svg > *": clickFigure,
    ".undo": () => highlight(-1),
    ".show-all": () => filter(""),
    ".menu": () => setMenu(!nav.matches(".open")),
  };
  document.addEventListener("click", (event) => {
    if (!nav.contains(event.target)) setMenu(false);
    const selector = Object.keys(clicks).find((selector) => event.target.closest(selector));
    clicks[selector]?.(event.target.closest(selector), event);
  });
  document.addEventListener("keydown", (event) => {
    if (event.key === "Escape" && event.target !== search) {
      if (nav.matches(".open")) setMenu(false);
      else highlight(-1);
    } else if (event.key === "Enter" && event.target === search) {
      go(`problem-${filter(search.value)}`);
    } else if (["Enter", " "].includes(event.key) && event.target.matches(".legend > span")) {
      event.preventDefault();
      event.target.click();
    }
  });
  document.addEventListener("focusin", ({ target }) => {
    if (target.closest(".table")) makeSortable(target.closest(".table"));
  });
  chooser.addEventListener("change", () => highlight(Number(chooser.value)));
  search.addEventListener("input", () => filter(search.value));
  addEventListener("scroll", markPlace, { passive: true });

  // The browser finds a visible target itself, and keeps the reader's place on going back or reloading.
  function arrive() {
    const id = location.hash.slice(1);
    const unseen = !byId(id) || byId(id).closest("[hidden], details:not([open])");
    const target = reveal(id);
    if (unseen && target) land(target);
    markPlace();
  }
  addEventListener("hashchange", arrive);
  arrive();
})();
