// The command palette: everything that can be done on this page, by name, with its key; then what the store holds.
import { all, element, on, t } from "./dom.js";
import { hotkeyTarget, press } from "./keys.js";
import { go } from "./navigation.js";

const PLACES = ["main", "#toasts", "#sidebar nav", "#sidebar footer", "#destinations", "#switcher"];
const dialog = document.getElementById("palette");
const input = document.getElementById("palette-input");
const list = document.getElementById("palette-items");
const commandList = element("div", { role: "group", "aria-label": t("Commands") });
const matchList = element("div", { role: "none" });
const actions = new WeakMap();
let isSearching = false;

const options = () => all("[role=option]", list);
const chosen = () => list.querySelector("[aria-selected=true]");

function commands() {
  const found = PLACES.flatMap((place) => all(`${place}[data-hotkey], ${place} :is([data-hotkey], .menu-item, .topbar-actions > .button)`))
    .filter((node) => !node.closest("form[hidden], dialog, [data-load], [data-opens=palette]"))
    .filter((node) => !node.dataset.hotkey || hotkeyTarget(node.dataset.hotkey) === node)
    .map((node) => ({
      label: node.dataset.command ?? node.getAttribute("aria-label") ?? (node.querySelector("span") ?? node).textContent,
      keys: node.dataset.hotkey?.split(" ") ?? [],
      isChange: node.hasAttribute("data-action") && !node.hasAttribute("data-goes"),
      run: () => press(node),
    }));
  return found.filter(({ label }, at) => found.findIndex((other) => other.label === label) === at);
}

/** Going somewhere outranks changing something, and Enter makes a change only once its first word is typed out. */
function rank({ label, isChange, isSearch }, query) {
  const name = label.trim().toLowerCase();
  const isTypedOut = query.length > 1 && name.startsWith(query) && !/[a-z]/.test(name[query.length] ?? "");
  if (isChange) return isTypedOut ? 2 : 4;
  // "messages" means the screen of that name rather than "Search messages".
  return isSearch ? 3 : name.split(" › ").some((part) => part.startsWith(query)) ? 0 : 1;
}

function drawCommands() {
  const query = input.value.trim();
  const words = query.toLowerCase().split(/\s+/);
  const shown = commands().filter(({ label }) => words.every((word) => label.toLowerCase().includes(word)));
  if (query) {
    // Above the matches, so that Enter does the same however soon they arrive.
    const run = () => go(`/memories?${new URLSearchParams({ q: query })}`);
    shown.push({ label: t("Search memories for “{query}”", { query }), keys: [], isSearch: true, run });
  }
  shown.sort((one, other) => rank(one, query.toLowerCase()) - rank(other, query.toLowerCase()));
  commandList.replaceChildren(...shown.map(commandOption));
  list.replaceChildren(commandList, matchList);
  choose(options()[0]);
}

function commandOption({ label, keys, run }, index) {
  const option = element(
    "div",
    { class: "menu-item", role: "option", id: `command-${index}` },
    element("span", { class: "clip" }, label),
    ...keys.map((key) => element("kbd", {}, key)),
  );
  actions.set(option, run);
  return option;
}

/** One request at a time: a fast typist's searches would otherwise queue up on the server. */
async function drawMatches() {
  if (isSearching) return;
  isSearching = true;
  let asked, markup;
  while (asked !== input.value) {
    asked = input.value;
    markup = asked.trim() ? await fetchMatches(asked) : "";
  }
  isSearching = false;
  const before = chosen()?.id;
  matchList.innerHTML = markup;
  choose(document.getElementById(before) ?? options()[0]);
}

async function fetchMatches(q) {
  try {
    const response = await fetch(`/ui/search?${new URLSearchParams({ q })}`);
    return response.ok ? await response.text() : "";
  } catch {
    return ""; // The page itself says when MemHub is not answering.
  }
}

function choose(option) {
  for (const each of options()) each.setAttribute("aria-selected", each === option);
  input.setAttribute("aria-activedescendant", option.id);
  option.scrollIntoView({ block: "nearest" });
}

function step(by) {
  const listed = options();
  choose(listed.at((listed.indexOf(chosen()) + by) % listed.length));
}

function run(option) {
  input.blur(); // Or it would take the next key, if nothing else had the focus before.
  dialog.close();
  if (actions.has(option)) actions.get(option)();
  else go(option.dataset.href);
}

function draw(event) {
  drawCommands();
  if (!event.isComposing) drawMatches();
}

dialog.addEventListener("opened", (event) => {
  input.value = "";
  draw(event);
});
input.addEventListener("input", draw);
input.addEventListener("compositionend", draw);
input.addEventListener("keydown", (event) => {
  if (event.isComposing || event.keyCode === 229) return;
  if (event.key === "Enter") run(chosen());
  else if (event.key === "ArrowDown") step(1);
  else if (event.key === "ArrowUp") step(-1);
  else if (event.key !== "Tab") return; // Tab would move the focus to the list, where no key works.
  event.preventDefault();
});
on("click", "#palette [role=option]", run);
