// The one notice at the foot of the window.

import { fill, h } from "../dom.js";
import { icon } from "./icons.js";
import { button, iconButton, prose } from "./widgets.js";

const region = document.getElementById("notice");

export const clearNotice = () => fill(region);

/** `tone` is "good", "warn", "bad" or "busy". */
export function notify(tone, title, text, choice) {
  const words = h(
    "div",
    {},
    h("strong", {}, title),
    h("p", {}, typeof text === "string" ? prose(text) : text),
  );
  const action = choice && button(choice.label, choice.action, { class: "small" });
  const dismiss = tone !== "busy" && iconButton("close", "Dismiss", clearNotice);
  fill(region, h("div.notice", { class: tone }, icon(tone), words, action, dismiss));
}
