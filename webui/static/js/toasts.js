// Brief word of what happened, with the way to undo it.
import { element, t } from "./dom.js";

const SECONDS = { plain: 4, withUndo: 15, bad: 10 };

const shelf = () => document.getElementById("toasts");

/** An open dialog covers everything but a popover that was shown after it. */
function raiseShelf() {
  if (!document.querySelector("dialog[open]")) return;
  shelf().togglePopover?.(false);
  shelf().togglePopover?.(true);
}

export function toast(text, { undo = null, bad = false, offer = null } = {}) {
  const made = element("div", { class: bad ? "toast bad" : "toast" }, element("span", {}, text));
  if (undo) {
    const key = element("kbd", { "aria-hidden": "true" }, "Z");
    const button = element("button", { type: "button", "data-hotkey": "z", "aria-label": t("Undo") }, t("Undo"), key);
    button.addEventListener("click", () => {
      // What else was said of the action is no longer so.
      while (made.nextElementSibling && !made.nextElementSibling.querySelector("[data-hotkey]")) made.nextElementSibling.remove();
      made.remove();
      undo();
    });
    made.append(button);
  }
  if (offer) {
    const button = element("button", { type: "button" }, offer.label);
    button.addEventListener("click", () => {
      made.remove();
      offer.take();
    });
    made.append(button);
  }
  shelf().append(made);
  raiseShelf();
  const leave = () => (made.matches(":hover, :focus-within") ? setTimeout(leave, 1000) : made.remove());
  setTimeout(leave, 1000 * (undo || offer ? SECONDS.withUndo : bad || text.length > 40 ? SECONDS.bad : SECONDS.plain));
}

/** A lasting notice that the page is no longer current; null takes it away. */
export function showTrouble(text) {
  const shown = document.getElementById("trouble");
  if (shown?.textContent === text) return;
  shown?.remove();
  if (!text) return;
  shelf().prepend(element("div", { id: "trouble", class: "toast bad" }, text));
  raiseShelf();
}
