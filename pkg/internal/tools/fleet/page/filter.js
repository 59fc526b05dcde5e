"use strict";
// The page can be read without its scripts. This one narrows it to what the filter asks for.

const one = (selector, within = document) => within.querySelector(selector);
const all = (selector, within = document) => [...within.querySelectorAll(selector)];

// The first two columns of the matrix are the cluster and its report.
const firstProduct = 2;
const problemsShown = 5;

// versionTest returns a test for a term such as <2.0.0, ^1.4, 1.x or 1., or null if the word is no such term.
function versionTest(word) {
  const term = /^(<=|>=|!=|<|>|=|\^|~)?v?(\d+)(?:\.(\d+|x|\*)?)?(?:\.(\d+|x|\*)?)?(?:-([\w.-]+))?$/.exec(word);
  if (!term || !(term[1] || word.includes("."))) return null; // A bare number may be part of a name.
  const operator = term[1] ?? "=";
  const numbers = term.slice(2, 5).filter((part) => /^\d/.test(part ?? "")).map(Number);
  return (version) => {
    const own = /^(\d+)\.(\d+)\.(\d+)(?:-([^+]+))?/.exec(version);
    if (!own) return false;
    const compareFirst = (count) => numbers.slice(0, count).reduce((order, n, i) => order || own[i + 1] - n, 0);
    const order = compareFirst(3) || (numbers.length === 3 ? comparePrereleases(own[4], term[5]) : 0);
    switch (operator) {
      case "<": return order < 0;
      case "<=": return order <= 0;
      case ">": return order > 0;
      case ">=": return order >= 0;
      case "!=": return order !== 0;
      case "~": return order >= 0 && compareFirst(2) === 0;
      case "^": return order >= 0 && compareFirst(numbers.findIndex((n) => n > 0) + 1 || 3) === 0;
      default: return order === 0;
    }
  };
}

// A release with no prerelease is above all that have one.
function comparePrereleases(a, b) {
  return a && b ? a.localeCompare(b, "en", { numeric: true }) : !a - !b;
}

// labelTest returns a test for a selector such as region=eu or tier!=test, or null if the word is none.
function labelTest(word) {
  const term = /^(\w[\w./-]*)(==|!=|=)([\w.-]*)$/.exec(word);
  return term && ((labels) => labels.includes(`${term[1]}=${term[3]}`) !== (term[2] === "!="));
}

// parseFilter sorts the words of a filter. A word picks the product that it names, or the products that it is part of if it
// is part of no cluster's name. Any other word must be in a cluster's name, its report or the state of a cell.
function parseFilter(text, products, clusters) {
  const parsed = { labels: [], versions: [], words: [], products: new Set() };
  for (const written of text.replace(/([<>=])\s+/g, "$1").split(/[\s,]+/).filter(Boolean)) {
    const word = written.toLowerCase();
    const isInCluster = clusters.some((name) => name.toLowerCase().includes(word));
    const picked = products.includes(word) ? [word] : products.filter((name) => !isInCluster && name.includes(word));
    if (labelTest(written)) parsed.labels.push(labelTest(written));
    else if (versionTest(written)) parsed.versions.push(versionTest(written));
    else if (picked.length) picked.forEach((name) => parsed.products.add(name));
    else parsed.words.push(word);
  }
  return parsed;
}

// matchingCells returns the cells of a row that the filter asks for, or null if the row is to be hidden.
function matchingCells(row, filter, columns, problemsOnly) {
  if (!filter.labels.every((test) => test(row.dataset.labels.split(" ")))) return null;
  const ofRow = `${row.dataset.key} ${row.cells[1].textContent}`.toLowerCase();
  const states = filter.words.filter((word) => !ofRow.includes(word));
  const isSilent = row.cells[1].matches(".silent");
  const cells = columns.map((i) => row.cells[i]).filter((cell) =>
    cell.firstElementChild &&
    filter.versions.every((test) => test(cell.dataset.version)) &&
    states.every((word) => one("small", cell).textContent.toLowerCase().includes(word)));
  const asksForCells = filter.versions.length + states.length > 0 || (filter.products.size > 0 && !isSilent);
  const troubled = cells.filter((cell) => "problem" in cell.dataset);
  if ((asksForCells && !cells.length) || (problemsOnly && !isSilent && !troubled.length)) return null;
  if (!problemsOnly) return cells;
  return isSilent && troubled.length === cells.length ? [] : troubled;
}

function applyFilter(text, problemsOnly, unfolded) {
  const rows = all("#matrix tbody tr");
  const heads = all("#matrix thead th");
  const products = heads.slice(firstProduct).map((head) => head.textContent);
  const filter = parseFilter(text, products, rows.map((row) => row.dataset.key));
  const isPicked = (name) => !name || !filter.products.size || filter.products.has(name);
  const columns = products.flatMap((name, i) => (isPicked(name) ? [firstProduct + i] : []));

  const isUsed = heads.map((_, i) => i < firstProduct);
  const clusters = new Set();
  for (const row of rows) {
    const cells = matchingCells(row, filter, columns, problemsOnly);
    row.hidden = !cells;
    if (cells) clusters.add(row.dataset.key);
    cells?.forEach((cell) => (isUsed[cell.cellIndex] = true));
  }
  for (const row of [heads[0].parentNode, ...rows]) {
    [...row.cells].forEach((cell, i) => {
      if (cell.hidden === isUsed[i]) cell.hidden = !isUsed[i];
    });
  }
  one("#shown").textContent = clusters.size < rows.length ? `${clusters.size} of ${rows.length} match` : "";
  for (const item of all("#streams li")) item.hidden = !isPicked(item.dataset.name);
  filterProblems((problem) => problem.clusters.split("\n").some((name) => clusters.has(name)) && isPicked(problem.name), unfolded);
}

function filterProblems(matches, unfolded) {
  const items = all("#problems li");
  const matching = items.filter((item) => matches(item.dataset));
  const shown = new Set(unfolded ? matching : matching.slice(0, problemsShown));
  for (const item of items) item.hidden = !shown.has(item);
  one("#more").hidden = matching.length <= problemsShown;
  one("#more").textContent = unfolded ? "Show fewer" : `Show ${matching.length - shown.size} more`;
  one("#filtered").textContent = matching.length < items.length ? `the filter hides ${items.length - matching.length}` : "";
}
