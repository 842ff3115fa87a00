// The contents with the controls: a sidebar on wide screens, and a bar that unfolds on narrow ones.

const panel = make("div", { id: "menu-panel", className: "panel" }, ...nav.childNodes);
const menu = Object.assign(button("menu", "Contents"), { ariaExpanded: "false" });
const isMenuOpen = () => nav.matches(".open");

function setMenu(open) {
  if (!open && isMenuOpen() && panel.contains(document.activeElement)) menu.focus();
  nav.classList.toggle("open", open);
  menu.ariaExpanded = open;
}

menu.setAttribute("aria-controls", panel.id);
nav.append(menu, panel);
// The keyboard reaches the bar where the eye does: first, after the link that skips it.
if (nav.isConnected) document.querySelector("main").before(nav);

menu.addEventListener("click", () => setMenu(!isMenuOpen()));
for (const type of ["click", "focusin"]) {
  document.addEventListener(type, ({ target }) => nav.contains(target) || setMenu(false));
}
