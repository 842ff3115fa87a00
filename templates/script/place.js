// Keeping the reader's place while the page grows or shrinks around it.

const CONTAINERS = "main, section, .part, details[open], .row";
// It is kept until the reader scrolls, so that undoing a filter which hid it leads back there.
let place = null;
let settling = 0;

// The block that lies a quarter of the way down the window, after the containers around it.
function blocksBeingRead(container = document.querySelector("main")) {
  const line = innerHeight / 4;
  const block = [...container.children].find((child) => child.getBoundingClientRect().bottom > line);
  if (!block) return [];
  return [block, ...(block.matches(CONTAINERS) ? blocksBeingRead(block) : [])];
}

// The block itself if it is still there; otherwise what follows it, or else what comes before it.
function returnToPlace() {
  const gone = place.blocks.find((block) => !isShown(block));
  if (gone) {
    const neighbours = [...(gone.parentNode?.children ?? [])].filter(isShown);
    const follows = (other) => gone.compareDocumentPosition(other) & Node.DOCUMENT_POSITION_FOLLOWING;
    (neighbours.find(follows) ?? neighbours.at(-1))?.scrollIntoView();
  } else {
    const { top, height } = place.blocks.at(-1).getBoundingClientRect();
    scrollBy(0, top - Math.max(place.top, Math.min(0, innerHeight / 4 - height)));
  }
  place.scrollY = scrollY;
}

// Problem pages take their true height only as they come near the screen, which moves things for a few frames.
function settle(adjust, frames = 3) {
  cancelAnimationFrame(settling);
  adjust();
  settling = frames ? requestAnimationFrame(() => settle(adjust, frames - 1)) : 0;
}

function keepingPlace(change) {
  if (!place || (!settling && Math.abs(place.scrollY - scrollY) > 2)) {
    const blocks = scrollY > 0 ? blocksBeingRead() : [];
    place = blocks.length ? { blocks, top: blocks.at(-1).getBoundingClientRect().top } : null;
  }
  change();
  if (place) settle(returnToPlace);
}

function land(target) {
  place = null;
  settle(() => target.scrollIntoView());
}

// The browser's own memory is a distance from the top, which is wrong while problem pages have only a guessed height.
const PLACE_KEY = "reportgen-place";

addEventListener("pagehide", () => {
  const block = blocksBeingRead().findLast((each) => each.id);
  const saved = { path: location.pathname, id: block?.id, top: block?.getBoundingClientRect().top };
  ifAllowed(() => sessionStorage.setItem(PLACE_KEY, JSON.stringify(scrollY > 0 ? saved : null)));
});

function returnAfterReload() {
  const saved = ifAllowed(() => JSON.parse(sessionStorage.getItem(PLACE_KEY)));
  const block = saved?.path === location.pathname ? byId(saved.id) : null;
  if (!block) return;
  if (block.matches("details") && saved.top < 0) block.open = true;
  const adjust = () => scrollBy(0, block.getBoundingClientRect().top - saved.top);
  addEventListener("pageshow", () => settle(adjust, 6), { once: true });
}
