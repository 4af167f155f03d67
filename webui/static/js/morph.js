// Change the page into a newly fetched one, in place, so that focus, scroll and what was typed all stay.
// Elements are matched by id, and those without one by their order.
import { all, hasMode } from "./dom.js";

// Attributes that hold the user's state, not the server's.
const KEPT_ATTRIBUTES = new Set(["open", "style", "aria-busy", "aria-invalid", "data-slow"]);
// Draft forms that the user left with something typed in them, by id.
const drafts = new Map();
const sent = new WeakSet();

/** Returns the elements that are new to the page. */
export function morphPage(next) {
  const added = [];
  const anchors = all("[data-scroll]").map(scrollAnchor).filter(Boolean);
  for (const form of all("form[id]").filter((form) => hasMode(form, "draft"))) {
    if (hasChanges(form) && !sent.has(form)) drafts.set(form.getAttribute("id"), form);
    else discardDraft(form);
  }
  morph(document.documentElement, next.documentElement, added);
  for (const [id, draft] of drafts) {
    const blank = document.getElementById(id);
    if (blank && blank !== draft) {
      offerNewChoices(draft, blank);
      blank.replaceWith(draft);
      added.push(draft);
    }
  }
  for (const { pane, row, top } of anchors) {
    if (row.isConnected) pane.scrollTop += row.getBoundingClientRect().top - top;
  }
  return added.filter((node) => node.isConnected);
}

/** Every draft with something typed in it, whether on this page or left behind. */
export function unsavedDrafts() {
  const shown = all("form[id]").filter((form) => hasMode(form, "draft"));
  return [...drafts.values(), ...shown].filter((form) => hasChanges(form) && !sent.has(form));
}

export const discardDraft = (form) => drafts.delete(form.getAttribute("id"));

/** The form's content is saved, so the next page may overwrite it. */
export const markSent = (form) => sent.add(form);

const hasChanges = (form) => [...form.elements].some(isChanged);

export function isChanged(field) {
  if (field.matches("[type=checkbox], [type=radio]")) return field.checked !== field.defaultChecked;
  if (field.matches("select")) return field.selectedIndex !== Math.max(0, [...field.options].findIndex((each) => each.defaultSelected));
  return field.matches("input, textarea") && field.value !== field.defaultValue;
}

/** A draft is left as it was typed, but a project or a person may have been added since. */
function offerNewChoices(draft, fresh) {
  for (const select of all("select[name]", draft)) {
    const offered = new Set([...select.options].map((option) => option.value));
    const choices = [...(fresh.elements.namedItem(select.name)?.options ?? [])];
    select.append(...choices.filter(({ value }) => !offered.has(value)).map(({ text, value }) => new Option(text, value)));
  }
}

/** WebKit lets rows added above the view push the rest down, so the first row in view is held in place by hand. */
function scrollAnchor(pane) {
  if (!pane.scrollTop) return null;
  const edge = pane.getBoundingClientRect().top;
  const row = all("[id]", pane).find((each) => each.getBoundingClientRect().top >= edge && each.offsetParent);
  return row && { pane, row, top: row.getBoundingClientRect().top };
}

function morph(old, next, added) {
  if (old.nodeType !== Node.ELEMENT_NODE) {
    if (old.nodeValue !== next.nodeValue) old.nodeValue = next.nodeValue;
    return;
  }
  const isDraft = old.matches("form") && hasMode(old, "draft");
  if (isDraft && drafts.get(old.getAttribute("id")) === old) return offerNewChoices(old, next);
  copyAttributes(old, next);
  if (!old.hasAttribute("data-script-owned")) morphChildren(old, next, added);
  if (isDraft && hasChanges(old)) old.reset();
  sent.delete(old);
  // A browser keeps what was typed by itself. A query's field must instead follow the address, as after Back.
  if (old.matches("[data-query] input:not([type=checkbox])") && old !== document.activeElement) old.value = next.value;
}

function copyAttributes(old, next) {
  for (const { name } of [...old.attributes]) {
    if (!next.hasAttribute(name) && !KEPT_ATTRIBUTES.has(name)) old.removeAttribute(name);
  }
  for (const { name, value } of next.attributes) {
    if (old.getAttribute(name) !== value && !KEPT_ATTRIBUTES.has(name)) old.setAttribute(name, value);
  }
}

function identity(node) {
  if (node.nodeType !== Node.ELEMENT_NODE) return node.nodeName;
  const firstClass = node.classList[0] ?? "";
  return `${node.nodeName} ${node.getAttribute("id") ?? `.${firstClass} ${node.getAttribute("name")}`}`;
}

function morphChildren(parent, next, added) {
  const candidates = new Map();
  for (const child of parent.childNodes) {
    if (child.hasAttribute?.("data-script-made")) continue;
    const key = identity(child);
    if (!candidates.has(key)) candidates.set(key, []);
    candidates.get(key).push(child);
  }
  const pairs = [...next.childNodes].map((wanted) => [candidates.get(identity(wanted))?.shift(), wanted]);
  for (const unused of [...candidates.values()].flat()) unused.remove();

  // Moving an element would cost it its focus and scroll, so it is the text between elements that gives way.
  let cursor = parent.firstChild;
  for (const [old, wanted] of pairs) {
    while (cursor && cursor !== old && isSkipped(cursor, old)) cursor = cursor.nextSibling;
    if (old && old === cursor) cursor = cursor.nextSibling;
    else parent.insertBefore(old ?? wanted, cursor);
    if (old) morph(old, wanted, added);
    else if (wanted.nodeType === Node.ELEMENT_NODE) added.push(wanted);
  }
}

function isSkipped(node, sought) {
  if (node.nodeType === Node.ELEMENT_NODE) return node.hasAttribute("data-script-made");
  return sought?.nodeType === Node.ELEMENT_NODE;
}
