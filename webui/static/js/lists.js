// Rows: moving through them, and selecting several.
import { all, element, on, t } from "./dom.js";
import { afterRender, track } from "./navigation.js";

// The ids of the ticked rows, and the list that they are in.
let ticked = new Set();
let tickedIn = null;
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

async function tickAll(button) {
  const address = button.dataset.selectAll;
  const ids = address ? (await (await fetch(address)).json()).ids : boxes().map((box) => box.value);
  ticked = new Set(ids);
  showSelection();
}

/** While rows are ticked, on this page of the list or another, their form shows, and its keys win. */
function showSelection() {
  const bar = document.querySelector("form[data-selection]");
  if (bar?.dataset.selection !== tickedIn) ticked = new Set();
  tickedIn = bar?.dataset.selection;
  if (!bar) return;
  const elsewhere = new Set(ticked);
  for (const box of boxes()) box.checked = elsewhere.delete(box.value);
  const unseen = [...elsewhere].map((value) => element("input", { type: "checkbox", name: "ids", value, checked: "" }));
  bar.querySelector("[data-script-made]")?.remove();
  bar.append(element("span", { hidden: "", "data-script-made": "" }, ...unseen));
  bar.hidden = ticked.size === 0;
  bar.querySelector("output").textContent = t("{count} of {total} selected", { count: ticked.size, total: bar.dataset.total });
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
  for (const each of listed) ticked[each.checked ? "add" : "delete"](each.value);
  lastTicked = box;
  showSelection();
});

on("change", "[data-ticks-group]", (box) => {
  for (const each of all("[type=checkbox]", box.closest("[data-tick-group]"))) each.checked = box.checked;
});

on("click", "[data-select-all]", (button) => track(tickAll(button)));
on("reset", "form[data-selection]", () => {
  ticked = new Set();
  setTimeout(showSelection);
});

afterRender(() => {
  showSelection();
  const row = currentLink();
  if (row !== shownRow) row?.scrollIntoView({ block: "nearest" });
  shownRow = row;
});
