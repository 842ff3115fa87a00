// The switch between the light and the dark theme. The choice is the reader's own, so it is not part of the URL.

const THEME_KEY = "reportgen-theme";
const themes = [new Option("As the system", ""), new Option("Light", "light"), new Option("Dark", "dark")];
const themeSwitch = make("select", { id: "theme", autocomplete: "off" }, ...themes);

// A browser may refuse storage, and the choice then lasts until the page is left.
function withStorage(use) {
  try {
    return use(localStorage);
  } catch {
    return null;
  }
}

function setTheme(theme) {
  themeSwitch.value = document.documentElement.dataset.theme = theme;
}

setTheme(withStorage((storage) => storage.getItem(THEME_KEY)) ?? "");
themeSwitch.addEventListener("change", () => {
  setTheme(themeSwitch.value);
  withStorage((storage) => storage.setItem(THEME_KEY, themeSwitch.value));
});
