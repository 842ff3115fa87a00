// A figure as an SVG file that stands alone, with the algorithms that are shown.

// The algorithms that a figure draws in colour but has no key to.
function missingKeys(svg) {
  const keyed = all("text", svg).map(keyOwner);
  const isDrawn = (index) => svg.querySelector(`.a${index}:not([fill="#ffffff"], [stroke-width="0.4"])`);
  return everyAlgorithm.filter((index) => isDrawn(index) && !keyed.includes(index));
}

function removeUnchosen(svg) {
  for (const mark of all("[class]", svg).filter((each) => !ownersOf(each).every(isChosen))) {
    if (mark.matches(COVER)) mark.removeAttribute("fill-opacity");
    else mark.remove();
  }
}

function svgOf(original) {
  const svg = original.cloneNode(true);
  for (const part of all(".readout, a", svg)) part.remove();
  if (!original.closest(STAYS_WHOLE)) removeUnchosen(svg);
  for (const name of ["tabindex", "style", "aria-describedby"]) svg.removeAttribute(name);
  const shape = (tag, attributes, element = document.createElementNS(svg.namespaceURI, tag)) => {
    for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
    return element;
  };
  const ruler = make("canvas").getContext("2d");
  ruler.font = `${10 * svg.getAttribute("font-size")}px ${svg.getAttribute("font-family")}`;
  let { width, height } = original.viewBox.baseVal;
  let x = Infinity;
  for (const index of missingKeys(svg)) {
    const name = algorithms[index];
    const length = 20 + Math.ceil(ruler.measureText(name).width / 10);
    if (x + length > width) [x, height] = [4, height + 10];
    width = Math.max(width, length + 8);
    const line = { fill: "none", stroke: colours[index], "stroke-width": 1.6, "stroke-dasharray": dashes[index] };
    const sample = shape("path", { d: `M${x} ${height - 5.3}h17`, ...line });
    const label = Object.assign(shape("text", { x: x + 20, y: height - 3 }), { textContent: name });
    svg.append(sample, label);
    x += length + 8;
  }
  svg.prepend(shape("rect", { width, height, fill: "#ffffff" }));
  shape("svg", { viewBox: `0 0 ${width} ${height}`, width: `${width}pt`, height: `${height}pt` }, svg);
  return new XMLSerializer().serializeToString(svg) + "\n";
}
