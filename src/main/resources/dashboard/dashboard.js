// Every page works without this script. It adds the time zone, sorting and live updates.
"use strict";

const zone = Intl.DateTimeFormat().resolvedOptions().timeZone;
const cookie = `orchestrator-tz=${zone}`;
const remembered = () => document.cookie.split("; ").includes(cookie);
if (!remembered()) {
  document.cookie = `${cookie}; path=/; max-age=31536000; samesite=lax`;
  if (remembered() && document.documentElement.dataset.zone !== zone) location.reload();
}

function sortBy(head) {
  const descending = head.getAttribute("aria-sort") !== "descending";
  const body = head.closest("table").tBodies[0];
  const rows = [...body.rows].sort((one, other) => {
    const [a, b] = [one.cells[head.cellIndex], other.cells[head.cellIndex]];
    const order = a.dataset.value
      ? a.dataset.value - b.dataset.value
      : a.textContent.localeCompare(b.textContent, undefined, { numeric: true });
    return descending ? -order : order;
  });
  for (const cell of head.parentElement.cells) cell.removeAttribute("aria-sort");
  head.setAttribute("aria-sort", descending ? "descending" : "ascending");
  body.append(...rows);
}

document.addEventListener("click", ({ target }) => {
  if (target.matches("th button")) sortBy(target.parentElement);
  for (const menu of document.querySelectorAll(".menu[open]")) menu.open = menu.contains(target);
});

document.addEventListener("keydown", ({ key }) => {
  const menu = document.querySelector(".menu[open]");
  if (key === "Escape" && menu) {
    menu.open = false;
    menu.querySelector("summary").focus();
  }
});

// Empty fields stay out of the address.
document.addEventListener("formdata", ({ formData }) => {
  for (const [name, value] of [...formData]) if (value === "") formData.delete(name);
});

// Going back shows the form as that page's address has it, not as it was left.
addEventListener("pageshow", () => {
  for (const form of document.forms) form.reset();
  for (const menu of document.querySelectorAll(".menu[open]")) menu.open = false;
});

// Changes only what differs, so that a selection, the focus and what is unfolded all stay.
function update(old, fresh) {
  if (old.nodeType !== Node.ELEMENT_NODE) {
    if (old.data !== fresh.data) old.data = fresh.data;
    return;
  }
  for (const name of new Set([...old.getAttributeNames(), ...fresh.getAttributeNames()])) {
    const value = fresh.getAttribute(name);
    if (name === "open" || value === old.getAttribute(name)) continue;
    if (value === null) old.removeAttribute(name);
    else old.setAttribute(name, value);
  }
  const wanted = [...fresh.childNodes];
  const ids = new Set(wanted.map((node) => node.id));
  for (const node of [...old.children]) if (node.id && !ids.has(node.id)) node.remove();
  const named = new Map([...old.children].map((node) => [node.id, node]));
  let next = old.firstChild;
  for (const node of wanted) {
    const same = node.id ? named.get(node.id) : next?.nodeName === node.nodeName && !next.id && next;
    while (same && next !== same && !next.id) next = drop(next);
    if (same && same === next) next = next.nextSibling;
    else old.insertBefore(same || node, next);
    if (same) update(same, node);
  }
  while (next) next = drop(next);
}

function drop(node) {
  const next = node.nextSibling;
  node.remove();
  return next;
}

const toTheEnd = () => scrollTo(0, document.body.scrollHeight);

async function follow(live) {
  if (!document.hidden) {
    try {
      // A frozen server takes the request and never answers it.
      const reply = await fetch(location.origin + location.pathname + location.search, { signal: AbortSignal.timeout(4000) });
      const fresh = new DOMParser().parseFromString(await reply.text(), "text/html").getElementById("live");
      const atTheEnd = scrollY + innerHeight >= document.body.scrollHeight - 40;
      update(live, fresh);
      if (atTheEnd && document.getElementById("steps") && getSelection().isCollapsed) toTheEnd();
      document.getElementById("offline").hidden = true;
    } catch {
      document.getElementById("offline").hidden = false;
    }
  }
  setTimeout(follow, 2000, live);
}

document.addEventListener("DOMContentLoaded", () => {
  const live = document.getElementById("live");
  if (live) setTimeout(follow, 2000, live);
  if (document.getElementById("steps")) toTheEnd();
});
