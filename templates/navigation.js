// Filtering problems, and finding one's way. Part of report.js.

const compactRows = () => all("#other-problems tbody tr");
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
  const matching = problems.map(([name]) => matches(name));
  matching.forEach((shown, index) => [byId(`problem-${index}`), byId(`tables-${index}`)].forEach((e) => show(e, shown)));
  const rows = compactRows();
  for (const row of rows) show(row, matches(row.cells[0].textContent));
  show(byId("other-problems"), rows.some((row) => !row.hidden));
  for (const link of all(".index a", nav)) show(link, !byId(link.hash.slice(1))?.hidden);
  const [count, total] = [matching.filter(Boolean).length, matching.length];
  const share = `${count.toLocaleString("en")} of ${total.toLocaleString("en")} problems`;
  tally.value = words.length ? `${share} ${count === 1 ? "matches" : "match"}` : "";
  for (const notice of notices) {
    show(notice, words.length);
    notice.firstChild.textContent = `${tally.value} “${text.trim()}”.`;
  }
  markPlace();
  return matching.indexOf(true);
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
