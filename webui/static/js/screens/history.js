// A conversation opens at the passage that was searched for.
import { afterRender } from "../navigation.js";

let shown = null;

afterRender(() => {
  const marked = document.querySelector(".turn.marked");
  if (marked && marked.id !== shown) marked.scrollIntoView({ block: "center" });
  shown = marked?.id;
});
