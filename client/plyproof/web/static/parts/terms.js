// A bot's terms, as the lobby and a match show them.

import { capital } from "../dom.js";
import { addressLink, badge, facts } from "./widgets.js";

export const MODES = {
  enforced: "The contract searches each move as it is played, and refuses one that is not optimal.",
  bonded: "Each claim is backed by a bond. Whoever refutes one wins a share of it, and the player wins.",
};

export function modeBadge(bot) {
  return badge("plain", capital(bot.mode), bot.mode === "enforced" ? "shield" : "scales");
}

export function termsOf(bot) {
  return facts([
    ["Search", capital(bot.search)],
    ["Entry fee", bot.fee ?? "None"],
    ["Move clock", bot.move_clock],
    ["Bond", bot.bond],
    ["Challenge stake", bot.stake],
    ["Challenge window", bot.window],
    ["Dispute clock", bot.dispute_clock],
    ["Operator", addressLink(bot.operator)],
    ["Rules", addressLink(bot.rules)],
  ]);
}
