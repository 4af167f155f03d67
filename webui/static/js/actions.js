// Forms and buttons that call an operation. `op` in web/pages/helpers.py writes their data-action.
import { all, element, hasMode, on, t } from "./dom.js";
import { discardDraft, isChanged, markSent } from "./morph.js";
import { go, refresh, track } from "./navigation.js";
import { toast } from "./toasts.js";

/** Call an operation. A failure throws an Error with the server's `code` and `details`. */
export async function call(operation, values, { background = false } = {}) {
  let response, body;
  try {
    response = await fetch(`${background ? "/ui/jobs" : "/api"}/${operation}`, {
      method: "POST",
      headers: { "Content-Type": "application/json" },
      body: JSON.stringify(values),
    });
    body = await response.json();
  } catch {
    throw new Error(t("MemHub is not answering. Start it again to carry on."));
  }
  if (!response.ok) throw Object.assign(new Error(), body.error);
  return body;
}

function fieldValues(form) {
  const values = {};
  for (const field of form?.elements ?? []) {
    const { name, type } = field;
    if (!name || field.disabled || field.matches("button")) continue;
    if (hasMode(form, "changes") && type !== "hidden" && !isChanged(field)) continue;
    if (type === "checkbox" && field.hasAttribute("value")) {
      values[name] = [...(values[name] ?? []), ...(field.checked !== "sendsUnticked" in field.dataset ? [field.value] : [])];
    } else if (type === "checkbox") values[name] = field.checked;
    else if (type !== "radio" || field.checked) values[name] = field.value;
  }
  return values;
}

const isMissing = (field) => field.required && !field.value.trim();

async function perform(source, form) {
  if (source.hasAttribute("aria-busy") && !hasMode(source, "autosave")) return;
  const action = JSON.parse(source.dataset.action);
  const included = action.include && document.getElementById(action.include);
  const values = { ...action.arguments, ...fieldValues(included), ...fieldValues(form) };
  if (form && hasMode(form, "changes") && ![...form.elements].some(isChanged)) delete action.done;
  source.setAttribute("aria-busy", "true");
  if (form) clearErrors(form);
  try {
    if ([...(form?.elements ?? [])].some(isMissing)) throw new Error(t("Fill this in first."));
    if (included && values.ids?.length === 0) throw new Error(t("Tick at least one first."));
    const result = await call(action.operation, values, action);
    const known = { ...values, ...result };
    source.closest("dialog:not([data-close-to])")?.close();
    if (form) markSent(form);
    const then = action.then ?? source.closest("dialog")?.dataset.closeTo;
    await (then ? go(then.replace(/\{(\w+)\}/g, (_, name) => encodeURIComponent(known[name])), { replace: true }) : refresh());
    // A job may yet fail, and is then tried again from what was typed.
    for (const used of action.background ? [] : [form, included]) if (used) empty(used);
    report(action, known, result, values);
    if (action.reveal) reveal(document.getElementById(action.reveal), result);
  } catch (error) {
    if (form?.isConnected) showError(form, error);
    else toast(error.message, { bad: true });
    await refresh();
  } finally {
    source.removeAttribute("aria-busy");
  }
}

function report(action, known, { notices = [], failures = [], masked, copies }, sent) {
  const parts = known[action.undo_each]?.slice().reverse() ?? [known];
  const steps = parts.flatMap((part) => undoSteps(action, part) ?? []);
  const undo = steps.length > 0 && (() => track(follow(steps, t("Undone"))));
  if (action.done && !failures.length && (!action.done_if || known[action.done_if])) toast(action.done, { undo });
  // What was masked is always said first.
  notices.forEach((notice, at) => toast(notice, { offer: masked && at === 0 && offerOriginal(known.id, sent) }));
  if (copies) mentionCopies(copies, known.forgotten);
  for (const failure of failures) toast(failure.message, { bad: true });
  if (failures.length && undo) toast(t("Partly done"), { undo });
}

const offerTo = (label, operation, values, done) => ({ label, take: () => track(follow([[operation, values]], done)) });

function offerOriginal(id, { text, reason }) {
  return offerTo(t("Keep the original"), "memory.edit", { id, text, reason, keep_original: true }, t("Kept as you typed it"));
}

function mentionCopies({ backups, remotes, files }, ids) {
  const places = [
    ...(backups.length ? [t("backups ({count})", { count: backups.length })] : []),
    ...remotes.map((name) => t("the git history of {name}", { name })),
    ...files,
  ];
  const offer = backups.length + remotes.length > 0 && offerTo(t("Remove those copies"), "memory.scrub", { ids }, t("The copies are gone"));
  if (places.length) toast(t("Copies remain in: {places}", { places: places.join(", ") }), { offer });
}

/** Show a secret that the server does not keep. It leaves the page when its dialog closes. */
function reveal(dialog, result) {
  const block = dialog.querySelector("[data-reveals]");
  const show = (text) => (block.querySelector("pre").textContent = block.querySelector("[data-copy]").dataset.copy = text);
  show(result[block.dataset.reveals]);
  dialog.addEventListener("close", () => show(""), { once: true });
  dialog.showModal();
}

/** The calls that undo an action; null if the result lacks what they need, as when nothing was changed. */
function undoSteps(action, known) {
  if (action.undo_if && !known[action.undo_if]) return null;
  const needed = (action.undo ?? []).flatMap(([, given]) => Object.values(given)).filter((value) => value?.$answer);
  if (!action.undo || needed.some(({ $answer }) => [known[$answer] ?? []].flat().length === 0)) return null;
  const filled = ([name, value]) => [name, value?.$answer ? known[value.$answer] : value];
  return action.undo.map(([operation, given]) => [operation, Object.fromEntries(Object.entries(given).map(filled))]);
}

/** Make the calls behind a toast's button. */
async function follow(steps, done) {
  try {
    let result;
    for (const [operation, values] of steps) result = await call(operation, values);
    report({ done }, {}, result, {});
  } catch (error) {
    toast(error.message, { bad: true });
  }
  await refresh();
}

/** An error that names no argument usually quotes the value at fault. */
const isQuoted = (field, details) => field.value.trim() !== "" && Object.values(details).includes(field.value.trim());

/** A message may open with the name of an argument or a setting, which the user knows only by its field's label. */
function labelled(message, field) {
  const { operation, arguments: given } = JSON.parse(field.form.dataset.action);
  const name = operation === "settings.set" ? given.name : field.name;
  const label = field.closest("label")?.querySelector(".label")?.textContent ?? field.getAttribute("aria-label");
  return message.replace(/(^['“])([\w.]+)(?=['”])/, (whole, quote, quoted) => (label && quoted === name ? quote + label : whole));
}

function showError(form, { message, code, details = {} }) {
  const revision = form.elements.namedItem("revision");
  if (code === "conflict" && details.revision && revision) {
    revision.value = details.revision;
    message = t("This was changed while you were editing. Your text is still here: save again to use it.");
  }
  const fields = [...form.elements].filter((field) => field.name && field.type !== "hidden" && !field.matches("button"));
  const field =
    fields.find((each) => each.name === details.name) ??
    fields.find((each) => isQuoted(each, details)) ??
    fields.find(isMissing) ??
    (fields.length === 1 ? fields[0] : null);
  const [place, buttons] = [field?.closest(".field"), form.querySelector(".form-buttons")];
  const note = element("p", { class: "error", role: "alert", "data-script-made": "" }, field ? labelled(message, field) : message);
  if (place) place.append(note);
  else if (buttons) buttons.prepend(note);
  else form.append(note);
  field?.closest("details")?.setAttribute("open", "");
  field?.setAttribute("aria-invalid", "true");
  field?.focus();
  note.scrollIntoView({ block: "nearest" });
}

function clearErrors(form) {
  for (const note of all(".error[data-script-made]", form)) note.remove();
  for (const field of all("[aria-invalid]", form)) field.removeAttribute("aria-invalid");
}

function empty(form) {
  form.reset();
  clearErrors(form);
  discardDraft(form);
}

on("submit", "form[data-action]", (form, event) => {
  event.preventDefault();
  track(perform(form, form));
});
on("click", "button[data-action]", (button) => track(perform(button, null)));
on("change", "form[data-action]", (form) => hasMode(form, "autosave") && form.requestSubmit());
on("click", "[data-cancels]", (button) => {
  empty(button.closest("form"));
  button.closest("dialog")?.close();
});

on("click", "[data-copy]", async (button) => {
  try {
    await navigator.clipboard.writeText(button.dataset.copy);
  } catch {
    // Web views may withhold the clipboard API, and still allow the older way.
    const holder = element("textarea", { class: "offscreen" }, button.dataset.copy);
    (button.closest("dialog") ?? document.body).append(holder);
    holder.select();
    const hasCopied = document.execCommand("copy");
    holder.remove();
    button.focus();
    if (!hasCopied) return toast(t("Could not copy. Select the text and copy it yourself."), { bad: true });
  }
  toast(t("Copied"));
});
