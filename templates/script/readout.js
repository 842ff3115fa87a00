// The exact values of a curve or strip, under the pointer or the arrow keys.

const tip = document.body.appendChild(make("div", { id: "readout", hidden: true, ariaLive: "polite" }));
const hairline = document.body.appendChild(make("div", { id: "hairline", hidden: true }));
const MOST_LINES = 12;
const valuesOf = remembered((plot) => JSON.parse(plot.dataset.readout));
const plotsOf = (svg) => all(".readout", svg).filter((plot) => ownersOf(plot.closest(".strip")).every(isChosen));
const clamp = (value, low, high) => Math.max(low, Math.min(value, high));
const belowMenu = () => parseFloat(getComputedStyle(document.documentElement).scrollPaddingTop) || 0;
let steppedTo = ""; // The effort that the keys chose, which is kept from plot to plot.
let reading = null; // The plot and the position that are shown.

const screenPositions = (plot) => {
  const matrix = plot.getScreenCTM();
  return valuesOf(plot).x.map((x) => new DOMPoint(x, 0).matrixTransform(matrix).x);
};

function readoutLines(plot, position) {
  const lines = valuesOf(plot).lines.filter(({ about, values }) => values[position] && about.every(isChosen));
  const isHighlighted = ({ about }) => about.includes(view.highlight);
  if (lines.length > MOST_LINES) lines.sort((a, b) => isHighlighted(b) - isHighlighted(a));
  const rows = lines.slice(0, MOST_LINES).map((line) => {
    const key = line.about.length === 1 ? [dot(colours[line.about[0]])] : [];
    const cells = [make("span", {}, ...key, line.label), make("span", {}, line.values[position])];
    return make("div", { className: isHighlighted(line) ? "strong" : "" }, ...cells);
  });
  const more = lines.length - rows.length;
  if (more) rows.push(make("p", {}, `and ${more} more: choose or highlight one to see it`));
  return rows.length ? rows : [make("p", {}, "No value here")];
}

// Beside `x` if there is room, and otherwise clear of the area that it describes.
function showTip(children, x, area) {
  tip.replaceChildren(...children);
  tip.hidden = false;
  tip.style.left = 0;
  const { width, height } = tip.getBoundingClientRect();
  const room = document.documentElement.clientWidth;
  const beside = [x + 14, x - 14 - width].find((left) => left >= 4 && left + width <= room - 4);
  const clear = area.top - height - 8 > belowMenu() ? area.top - height - 8 : area.bottom + 8;
  const top = beside === undefined || area.height < height ? clear : area.top;
  tip.style.left = `${beside ?? clamp(x - width / 2, 4, room - width - 4)}px`;
  tip.style.top = `${clamp(top, belowMenu(), innerHeight - height - 4)}px`;
}

function showReadout(plot, position) {
  reading = { plot, position };
  const [x, area] = [screenPositions(plot)[position], plot.getBoundingClientRect()];
  showTip([make("b", {}, valuesOf(plot).at[position]), ...readoutLines(plot, position)], x, area);
  Object.assign(hairline.style, { left: `${x}px`, top: `${area.top}px`, height: `${area.height}px` });
  hairline.hidden = false;
}

function hideReadout() {
  reading = null;
  tip.hidden = hairline.hidden = true;
}

// Marks may lie over a plot's rectangle, so it is found by its place and not as the event's target.
function pointAt({ target, clientX: x, clientY: y }) {
  const described = target.closest?.("[data-tip]");
  const svg = target.closest?.("figure svg");
  const holds = ({ left, right, top, bottom }) => left <= x && x <= right && top <= y && y <= bottom;
  const plot = svg && plotsOf(svg).find((each) => holds(each.getBoundingClientRect()));
  if (!plot) {
    hideReadout();
    if (described) showTip([described.dataset.tip], x, described.getBoundingClientRect());
    return;
  }
  const distances = screenPositions(plot).map((each) => Math.abs(each - x));
  if (distances.length) showReadout(plot, distances.indexOf(Math.min(...distances)));
}

// Left and right go along the axis, up and down from plot to plot.
function stepThrough(svg, key) {
  const plots = plotsOf(svg);
  const from = plots.includes(reading?.plot) ? reading : null;
  const down = { ArrowUp: -1, ArrowDown: 1 }[key] ?? 0;
  const plot = plots[clamp(plots.indexOf(from?.plot) + down, 0, plots.length - 1)];
  if (!plot) return;
  const { at } = valuesOf(plot);
  const same = plot === from?.plot ? from.position : at.indexOf(from && steppedTo);
  const step = { ArrowLeft: -1, ArrowRight: 1, Home: -Infinity, End: Infinity }[key] ?? 0;
  const position = clamp((same < 0 ? at.length - 1 : same) + step, 0, at.length - 1);
  if (step || !from) steppedTo = at[position];
  const frame = svg.closest(".scroll");
  if (frame) {
    const { left, right } = frame.getBoundingClientRect();
    const x = screenPositions(plot)[position];
    frame.scrollLeft += x - clamp(x, left + 20, right - 20);
  }
  showReadout(plot, position);
}

const keyHint = "The arrow keys read out this figure's values.";
document.body.append(make("p", { id: "readout-keys", hidden: true }, keyHint));
for (const svg of all("figure svg:has(.readout)")) {
  svg.tabIndex = 0;
  svg.setAttribute("aria-describedby", "readout-keys");
}

const hasKeyboardFocus = (element) => element?.matches?.("figure svg:focus-visible") ?? false;
document.addEventListener("focusin", ({ target }) => hasKeyboardFocus(target) && stepThrough(target, ""));
document.addEventListener("focusout", ({ target }) => target.contains(reading?.plot ?? null) && hideReadout());
document.addEventListener("keydown", (event) => {
  if (!event.target.matches("figure svg") || !/^(Arrow|Home$|End$)/.test(event.key)) return;
  if (event.altKey || event.metaKey) return;
  event.preventDefault();
  stepThrough(event.target, event.key);
});
for (const type of ["pointermove", "pointerdown"]) document.addEventListener(type, pointAt);
document.documentElement.addEventListener("mouseleave", hideReadout);
// The keyboard's reading follows its figure when that scrolls; the pointer's is left behind.
function followScroll() {
  if (reading && hasKeyboardFocus(reading.plot.ownerSVGElement)) showReadout(reading.plot, reading.position);
  else hideReadout();
}
document.addEventListener("scroll", followScroll, { capture: true, passive: true });
watch(["chosen", "highlight", "filter"], hideReadout);
