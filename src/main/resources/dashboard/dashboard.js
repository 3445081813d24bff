// Every page works without this script. It adds the time zone, sorting and the board's live updates.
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

async function follow(live) {
  if (!document.hidden && getSelection().isCollapsed) {
    try {
      const reply = await fetch(location.origin + location.pathname + location.search);
      const fresh = new DOMParser().parseFromString(await reply.text(), "text/html").getElementById("live");
      if (fresh.innerHTML !== live.innerHTML) {
        const focused = live.contains(document.activeElement) && document.activeElement.href;
        live.replaceChildren(...fresh.childNodes);
        [...live.querySelectorAll("a")].find((link) => link.href === focused)?.focus({ preventScroll: true });
      }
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
});
