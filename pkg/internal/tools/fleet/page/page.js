// This script holds the view, which the address shows, and handles the keys and the dialog.

const filterField = one("#filter");
const problemsOnly = one("#troubled");
const dialog = one("dialog");
const view = { panel: "", unfolded: false };

const isVisible = (element) => !element.closest("[hidden]");

// readAddress takes the view from the address. A link that was made without scripts has only the panel's ID there.
function readAddress() {
  const parameters = new URLSearchParams(location.hash.slice(1));
  filterField.value = parameters.get("filter") ?? "";
  problemsOnly.checked = parameters.has("problems");
  view.unfolded = parameters.has("all");
  view.panel = parameters.get("open") ?? [...parameters.keys()].find((key) => key.includes(":")) ?? "";
  show();
}

function writeAddress() {
  const parameters = new URLSearchParams();
  if (filterField.value) parameters.set("filter", filterField.value);
  if (problemsOnly.checked) parameters.set("problems", "only");
  if (view.unfolded) parameters.set("all", "problems");
  if (view.panel) parameters.set("open", view.panel);
  history.replaceState(null, "", parameters.size ? `#${parameters}` : location.pathname);
}

function show() {
  applyFilter(filterField.value, problemsOnly.checked, view.unfolded);
  setTabStop(document.activeElement.matches("#matrix a") ? document.activeElement : all("#matrix a").find(isVisible));
  showPanel();
}

function showPanel() {
  const panel = document.getElementById(view.panel);
  if (!panel?.matches("#panels section")) {
    view.panel = "";
    dialog.close();
  } else {
    const wanted = one("#panel").cloneNode(false);
    wanted.append(...panel.cloneNode(true).childNodes);
    morph(one("#panel"), wanted);
    if (!dialog.open) dialog.showModal();
  }
  writeAddress();
}

// The matrix is one stop for Tab, and the arrow keys move within it.
function setTabStop(link) {
  for (const other of all("#matrix a:not([tabindex='-1'])")) other.tabIndex = -1;
  if (link) link.tabIndex = 0;
}

function neighbour(link, key) {
  const cell = link.parentNode;
  const isVertical = key === "ArrowUp" || key === "ArrowDown";
  const line = isVertical ? all("#matrix tbody tr").map((row) => row.cells[cell.cellIndex]) : [...cell.parentNode.cells];
  const links = line.filter(isVisible).map((each) => one("a", each)).filter(Boolean);
  const at = links.indexOf(link);
  return links[{ ArrowUp: at - 1, ArrowLeft: at - 1, ArrowDown: at + 1, ArrowRight: at + 1, Home: 0, End: links.length - 1 }[key]];
}

// reveal scrolls a cell out from under the names and the headings, which do not scroll.
function reveal(link) {
  const corner = one("#matrix th").getBoundingClientRect();
  one("#matrix").style.scrollPadding = `${corner.height}px 0 0 ${corner.width}px`;
  link.scrollIntoView({ block: "nearest", inline: "nearest" });
}

// copy also selects the command, for a browser that lets no page write to the clipboard.
async function copy(button) {
  const code = one("code", button.parentNode);
  getSelection().selectAllChildren(code);
  try {
    await navigator.clipboard.writeText(code.textContent);
    button.textContent = "Copied";
  } catch {
    button.textContent = "Press Ctrl-C";
  }
  setTimeout(() => (button.textContent = "Copy"), 3 * seconds);
}

document.addEventListener("click", (event) => {
  const link = event.target.closest("a[data-panel]");
  if (link) {
    event.preventDefault();
    view.panel = link.dataset.panel;
    showPanel();
  } else if (event.target.matches("#close")) {
    dialog.close();
  } else if (event.target.matches(".copy")) {
    copy(event.target);
  } else if (event.target.matches("#more")) {
    view.unfolded = !view.unfolded;
    show();
  }
});

document.addEventListener("keydown", (event) => {
  if (event.altKey || event.ctrlKey || event.metaKey || dialog.open) return;
  const goesToFilter = event.key === "/" && event.target !== filterField;
  const next = goesToFilter ? filterField : event.target.matches("#matrix a") && neighbour(event.target, event.key);
  if (next) {
    event.preventDefault();
    next.focus();
  }
});

document.addEventListener("focusin", (event) => {
  if (!event.target.matches("#matrix a")) return;
  setTabStop(event.target);
  if (event.target.matches(":focus-visible")) reveal(event.target); // A cell must not move from under a click.
});

dialog.addEventListener("close", () => {
  if (dialog.open) return; // The event comes late, and another panel has opened since.
  const link = all("#matrix a").find((each) => each.dataset.panel === view.panel);
  const hasMovedOn = document.activeElement.matches("a, #filters *");
  if (!hasMovedOn) link?.focus({ preventScroll: true });
  view.panel = "";
  writeAddress();
});

one("#filters").addEventListener("input", show);
addEventListener("hashchange", readAddress);
document.addEventListener("visibilitychange", () => refresh(show));
setInterval(() => refresh(show), 10 * seconds);

document.body.classList.add("scripted");
one("#filters").hidden = false;
readAddress();
markAges();
