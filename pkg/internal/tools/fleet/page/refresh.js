// This script keeps a served page current, and marks any page that is old.

const seconds = 1000;
const minutes = 60 * seconds;
const hours = 60 * minutes;

// morph makes an element equal to another. It leaves alone whatever is the same, so a selection and the focus stay.
function morph(element, wanted) {
  if (element.isEqualNode(wanted)) return;
  for (const name of element.getAttributeNames()) {
    if (!wanted.hasAttribute(name) && name !== "open") element.removeAttribute(name);
  }
  for (const { name, value } of wanted.attributes) {
    if (element.getAttribute(name) !== value) element.setAttribute(name, value);
  }
  const existing = childrenByKey(element);
  const children = childrenByKey(wanted);
  for (const [key, child] of existing) {
    if (!children.has(key)) child.remove();
  }
  let next = element.firstChild;
  for (const [key, child] of children) {
    const own = existing.get(key) ?? child;
    if (own.nodeType !== Node.ELEMENT_NODE) {
      if (own.nodeValue !== child.nodeValue) own.nodeValue = child.nodeValue;
    } else if (own !== child) {
      morph(own, child);
    }
    if (own === next) next = next.nextSibling;
    else element.insertBefore(own, next);
  }
}

// childrenByKey tells children apart by data-key, so that a selected command never turns into another cluster's.
function childrenByKey(element) {
  const children = new Map();
  const counts = new Map();
  for (const child of element.childNodes) {
    const kind = `${child.nodeName} ${child.dataset?.key ?? ""}`;
    counts.set(kind, (counts.get(kind) ?? 0) + 1);
    children.set(`${kind} ${counts.get(kind)}`, child);
  }
  return children;
}

function age(since) {
  const length = Math.max(Date.now() - since, 0);
  if (length < minutes) return `${Math.floor(length / seconds)}s`;
  if (length < hours) return `${Math.floor(length / minutes)}m`;
  return length < 48 * hours ? `${Math.floor(length / hours)}h` : `${Math.floor(length / (24 * hours))}d`;
}

const isServed = "served" in document.body.dataset;
const contact = { answeredAt: Date.now(), fault: "", isAsking: false };

// whyOld says why the page may no longer be true, or returns "".
function whyOld(madeAt) {
  if (!isServed) return Date.now() - madeAt > 15 * minutes ? "it is a saved file" : "";
  const isMute = Date.now() - contact.answeredAt > 30 * seconds;
  return contact.fault || (isMute ? "hopwise status --serve does not answer" : one("#summary").dataset.fault);
}

function markAges() {
  for (const time of all("time.ago")) {
    const isStale = Date.now() > Date.parse(time.dataset.freshUntil);
    const text = `${isStale ? "stale, " : ""}${age(Date.parse(time.dateTime))} ago`;
    if (time.textContent !== text) time.textContent = text;
    time.classList.toggle("silent", isStale);
  }
  const madeAt = Date.parse(one("h1 time").dateTime);
  const why = whyOld(madeAt);
  const text = why && `This page is no longer current: ${why}. It shows how things stood ${age(madeAt)} ago.`;
  document.body.classList.toggle("old", !!why);
  for (const banner of all(".outdated")) {
    banner.hidden = !why;
    if (banner.textContent !== text) banner.textContent = text;
  }
}

// refresh calls updated once the page has the server's newest content.
async function refresh(updated) {
  markAges();
  if (!isServed || contact.isAsking || document.hidden) return;
  contact.isAsking = true;
  try {
    const response = await fetch("/", { signal: AbortSignal.timeout(6 * minutes) });
    const text = await response.text();
    if (!response.ok) throw new RangeError(text.trim());
    const next = new DOMParser().parseFromString(text, "text/html");
    for (const part of ["#summary", "main"]) morph(one(part), one(part, next));
    document.title = next.title;
    updated();
    contact.answeredAt = Date.now();
    contact.fault = "";
  } catch (error) {
    contact.fault = error instanceof RangeError ? error.message : "hopwise status --serve does not answer";
  }
  contact.isAsking = false;
  markAges();
}
