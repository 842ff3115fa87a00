// A figure or table that is wider than the page says so, with buttons that scroll it.

function markEdges(frame) {
  const hidden = frame.scrollWidth - frame.clientWidth;
  const [before, after] = [frame.scrollLeft > 1, frame.scrollLeft < hidden - 1];
  frame.classList.toggle("more-before", before);
  frame.classList.toggle("more-after", after);
  if (hidden > 1 && !frame.previousElementSibling?.matches(".sideways")) frame.before(sidewaysButtons(frame));
  const [back, on] = frame.previousElementSibling?.matches(".sideways") ? frame.previousElementSibling.children : [];
  if (!back) return;
  back.parentNode.hidden = hidden <= 1;
  [back.ariaDisabled, on.ariaDisabled] = [!before, !after];
}

function sidewaysButtons(frame) {
  const scroller = (direction, text) => {
    const control = button("", text);
    control.addEventListener("click", () => frame.scrollBy({ left: direction * 0.75 * frame.clientWidth }));
    return control;
  };
  const what = frame.closest("figure") ? "More of the figure" : "More columns";
  return make("p", { className: "sideways" }, scroller(-1, "‹ Back"), scroller(1, `${what} ›`));
}

// The buttons change the layout, which an observer may not do while it is being told of one.
const resizing = new ResizeObserver((entries) => {
  requestAnimationFrame(() => entries.forEach(({ target }) => markEdges(target.closest(".scroll"))));
});

function watchOverflow(frame) {
  for (const element of [frame, ...frame.children]) resizing.observe(element);
  frame.addEventListener("scroll", () => markEdges(frame), { passive: true });
}

const SMALLEST_LETTERING = 9; // px

for (const svg of all("figure svg")) {
  const sizes = [svg, ...all("[font-size]", svg)].map((element) => element.getAttribute("font-size"));
  const width = (svg.viewBox.baseVal.width * SMALLEST_LETTERING) / Math.min(...new Set(sizes));
  svg.style.setProperty("--legible-width", `${Math.ceil(width)}px`);
}
for (const frame of all(".scroll")) whenNear(frame, () => watchOverflow(frame));
