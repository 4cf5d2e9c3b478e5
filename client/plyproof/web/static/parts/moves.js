import { h } from "../dom.js";
import { icon } from "./icons.js";

/** The cells of one row in a list of moves. */
export function moveLine({ ply, by, spoken }, words, verdict) {
  return [
    h("span.number", {}, ply),
    h("span.mover", { class: by }, icon(by), h("span.unseen", {}, by)),
    h("strong", {}, spoken),
    h("span.score", {}, words),
    verdict,
  ];
}
