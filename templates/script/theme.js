// The switch between the light and the dark theme. The choice is the reader's own, so it is not part of the URL.

const THEME_KEY = "reportgen-theme";
const themes = [new Option("As the system", ""), new Option("Light", "light"), new Option("Dark", "dark")];
const themeSwitch = make("select", { id: "theme", autocomplete: "off" }, ...themes);

function setTheme(theme) {
  themeSwitch.value = document.documentElement.dataset.theme = theme;
}

setTheme(ifAllowed(() => localStorage.getItem(THEME_KEY)) ?? "");
themeSwitch.addEventListener("change", () => {
  setTheme(themeSwitch.value);
  ifAllowed(() => localStorage.setItem(THEME_KEY, themeSwitch.value));
});
