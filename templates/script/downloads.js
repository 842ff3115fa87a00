// A download button in each caption.

function save(name, type, text) {
  const href = URL.createObjectURL(new Blob([text], { type }));
  make("a", { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60000);
}

function offerDownload(box) {
  const [format, kind] = box.matches("figure") ? ["SVG", "figure"] : ["CSV", "table"];
  const title = `Download this ${kind} as ${format}`;
  const control = Object.assign(button("download", format), { title, ariaLabel: title });
  box.querySelector("figcaption, .caption")?.append(" ", control);
}

for (const box of all("figure[data-name], .table[data-name]")) offerDownload(box);

onClick(".download", (control) => {
  const box = control.closest("[data-name]");
  const name = box.dataset.file ?? box.dataset.name;
  if (box.matches("figure")) save(`${name}.svg`, "image/svg+xml", svgOf(box.querySelector("svg")));
  else save(`${name}.csv`, "text/csv", csvOf(box.querySelector("table")));
});
