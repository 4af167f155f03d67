// The task board: moving cards by dragging, or with Shift and the arrows.
// Pointer events rather than HTML's drag and drop, which the system web views support unevenly.
import { call } from "../actions.js";
import { all, isTextField, on, t } from "../dom.js";
import { refresh, settled, track } from "../navigation.js";
import { toast } from "../toasts.js";

const DRAG_THRESHOLD = 5;
const SIDEWAYS = { ArrowLeft: -1, ArrowRight: 1 };
let drag = null;
let hasJustDropped = false;
// Each press waits for the one before, or several would start from the same column.
let presses = Promise.resolve();

async function attempt(operation, values) {
  try {
    await call(operation, values);
    return true;
  } catch (error) {
    toast(error.message, { bad: true });
    return false;
  } finally {
    await refresh();
  }
}

async function move({ id, revision }, column) {
  const undo = () => track(attempt("task.move_back", { id, to: revision }));
  if (await attempt("task.move", { id, status: column.dataset.status })) toast(t("Moved"), { undo });
}

function endDrag() {
  drag?.ghost?.remove();
  for (const column of all(".column[data-target]")) column.removeAttribute("data-target");
  drag = null;
}

const columnAt = ({ clientX, clientY }) => document.elementFromPoint(clientX, clientY)?.closest(".column");

on("pointerdown", ".task-card", (card, event) => {
  if (event.button !== 0 || event.pointerType === "touch") return;
  drag = { card, task: { ...card.dataset }, from: card.closest(".column"), box: card.getBoundingClientRect(), x: event.clientX, y: event.clientY };
});
on("dragstart", ".task-card", (_, event) => event.preventDefault());

addEventListener("pointermove", (event) => {
  if (!drag) return;
  const [dx, dy] = [event.clientX - drag.x, event.clientY - drag.y];
  if (!drag.ghost && Math.hypot(dx, dy) < DRAG_THRESHOLD) return;
  if (!drag.ghost) {
    // A copy, so that a live update can change the board under it.
    drag.ghost = drag.card.cloneNode(true);
    drag.ghost.removeAttribute("id");
    drag.ghost.classList.add("dragged");
    drag.ghost.setAttribute("data-script-made", "");
    document.body.append(drag.ghost);
  }
  Object.assign(drag.ghost.style, { left: `${drag.box.left + dx}px`, top: `${drag.box.top + dy}px`, width: `${drag.box.width}px` });
  const target = columnAt(event);
  for (const column of all(".column")) column.toggleAttribute("data-target", column === target && column !== drag.from);
  target?.scrollIntoView({ block: "nearest", inline: "nearest" });
});

addEventListener("pointerup", (event) => {
  const [ended, column] = [drag, columnAt(event)];
  endDrag();
  if (!ended?.ghost) return;
  hasJustDropped = true;
  setTimeout(() => (hasJustDropped = false));
  if (column && column !== ended.from) track(move(ended.task, column));
});
addEventListener("pointercancel", endDrag);
on("click", ".task-card", (_, event) => hasJustDropped && event.preventDefault(), { capture: true });

async function sideways(step, carries) {
  await settled();
  const card = document.querySelector(".task-card > [aria-current]")?.parentElement;
  if (!card) return document.querySelector(".task-card > a")?.click();
  const columns = all(".column");
  const at = columns.indexOf(card.closest(".column"));
  const beyond = step > 0 ? columns.slice(at + 1) : columns.slice(0, at).reverse();
  if (carries) return beyond.length && track(move({ ...card.dataset }, beyond[0]));
  const links = beyond.map((column) => all(".row-link", column)).find((found) => found.length) ?? [];
  links[Math.min(all(".task-card", columns[at]).indexOf(card), links.length - 1)]?.click();
}

// In the capture phase, to come before the shell's keys.
addEventListener(
  "keydown",
  (event) => {
    if (drag && event.key === "Escape") {
      endDrag();
      return event.preventDefault();
    }
    const isBusy = isTextField(event.target) || document.querySelector("dialog[open], details.menu[open]");
    if (!(event.key in SIDEWAYS) || isBusy || event.ctrlKey || event.metaKey || event.altKey || !document.getElementById("board")) return;
    event.preventDefault();
    presses = presses.then(() => sideways(SIDEWAYS[event.key], event.shiftKey)).catch(console.error);
  },
  { capture: true },
);
