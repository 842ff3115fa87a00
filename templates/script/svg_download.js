// A figure as an SVG file that stands alone, with the algorithms that are shown.

// The page's legend entries for the algorithms that a figure draws but has no key to.
function missingKeys(svg) {
  const keyed = all("text", svg).map(keyOwner);
  const entries = [...(document.querySelector(".legend")?.children ?? [])];
  return entries.filter((entry) => svg.querySelector(`.a${entryOwner(entry)}`) && !keyed.includes(entryOwner(entry)));
}

function svgOf(original) {
  const svg = original.cloneNode(true);
  for (const part of all(".readout, a", svg)) part.remove();
  for (const mark of all("[class]", svg)) if (!ownersOf(mark).every(isChosen)) mark.remove();
  for (const name of ["tabindex", "style", "aria-describedby"]) svg.removeAttribute(name);
  const shape = (tag, attributes, element = document.createElementNS(svg.namespaceURI, tag)) => {
    for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
    return element;
  };
  const ruler = make("canvas").getContext("2d");
  ruler.font = `${10 * svg.getAttribute("font-size")}px ${svg.getAttribute("font-family")}`;
  let { width, height } = original.viewBox.baseVal;
  let x = Infinity;
  for (const entry of missingKeys(svg)) {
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
