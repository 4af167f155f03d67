// Rows: moving through them, and selecting several.
import { all, on, t } from "./dom.js";
import { afterRender } from "./navigation.js";

let lastTicked = null;
let shownRow = null;

const currentLink = () => document.querySelector(".row-link[aria-current]");
const boxes = () => all(".row > [type=checkbox]");

export function moveInList(step) {
  const links = all(".row-link");
  const next = links[links.indexOf(currentLink()) + step];
  if (next && document.activeElement.matches(".row-link")) next.focus();
  (next ?? document.querySelector(step > 0 ? "a[rel=next]" : "a[rel=prev]"))?.click();
}

export const tickCurrent = () => currentLink()?.parentElement.querySelector("[type=checkbox]")?.click();

export const hasRows = () => document.querySelector(".row-link") !== null;

export function tickAll() {
  for (const box of boxes()) box.checked = true;
  showSelection();
}

/** While rows are ticked, the form that their boxes belong to shows, and its keys win. */
function showSelection() {
  const count = boxes().filter((box) => box.checked).length;
  for (const bar of all("form[data-selection]")) {
    bar.hidden = count === 0;
    bar.querySelector("output").textContent = t("{count} selected", { count });
  }
}

// Marked at once, so that the list keeps up with a held key however long the detail takes.
on("click", ".row-link", (link) => {
  currentLink()?.removeAttribute("aria-current");
  link.setAttribute("aria-current", "true");
  link.scrollIntoView({ block: "nearest" });
});

on("click", ".row > [type=checkbox]", (box, event) => {
  const listed = boxes();
  if (event.shiftKey && listed.includes(lastTicked)) {
    const [from, to] = [listed.indexOf(lastTicked), listed.indexOf(box)].sort((a, b) => a - b);
    for (const between of listed.slice(from, to + 1)) between.checked = box.checked;
  }
  lastTicked = box;
  showSelection();
});

on("change", "[data-ticks-group]", (box) => {
  for (const each of all("[type=checkbox]", box.closest("[data-tick-group]"))) each.checked = box.checked;
});

on("click", "[data-select-all]", tickAll);
on("reset", "form[data-selection]", () => setTimeout(showSelection));

afterRender(() => {
  showSelection();
  const row = currentLink();
  if (row !== shownRow) row?.scrollIntoView({ block: "nearest" });
  shownRow = row;
});
