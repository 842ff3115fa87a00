// The page reads fully without this script, which adds every control itself. Its files share one scope.
(() => {
  "use strict";
  const study = JSON.parse(document.getElementById("study").textContent);
  const { algorithms, colours, dashes, problems, furtherTables, amongAll, duels } = study;
  const nav = document.querySelector("main > nav") ?? document.createElement("nav");

  {% include "script/elements.js" %}
  {% include "script/place.js" %}
  {% include "script/view.js" %}
  {% include "script/tables.js" %}
  {% include "script/sorting.js" %}
  {% include "script/choice.js" %}
  {% include "script/highlight.js" %}
  {% include "script/filter.js" %}
  {% include "script/duel.js" %}
  {% include "script/status.js" %}
  {% include "script/readout.js" %}
  {% include "script/overflow.js" %}
  {% include "script/csv_download.js" %}
  {% include "script/svg_download.js" %}
  {% include "script/downloads.js" %}
  {% include "script/theme.js" %}
  {% include "script/menu.js" %}
  {% include "script/navigation.js" %}

  const controls = [];
  if (algorithms.length > 2) controls.push(choice);
  if (algorithms.length > 1) controls.push(field("Highlight", highlighter));
  controls.push(field("Theme", themeSwitch));
  if (problems.length > 1) controls.push(field("Filter problems", search, tally));
  panel.querySelector("ol")?.after(...controls);
  document.documentElement.classList.add("scripted");

  // Escape undoes one thing at a time. In the filter, it first clears the text.
  document.addEventListener("keydown", ({ key, target }) => {
    if (key !== "Escape" || (target === search && search.value)) return;
    if (isMenuOpen()) setMenu(false);
    else if (!tip.hidden) hideReadout();
    else if (view.highlight >= 0) changeView({ highlight: -1 });
  });

  applyView(viewInUrl());
  arriveFirst();
  markPlace();
})();
