// Choosing an opponent on the embedded chain, which registers whatever bot is asked for.

import { address, post } from "../api.js";
import { capital, h } from "../dom.js";
import { openMatch } from "../on-chain.js";
import { navigate, pageSignal } from "../router.js";
import { recall, remember } from "../storage.js";
import { complain } from "./notice.js";
import { MODES } from "./terms.js";
import { button, field, select } from "./widgets.js";

const FIRST = [
  ["", "You"],
  ["bot", "The bot"],
];
const HONESTY = [
  ["", "Never"],
  [0.3, "Sometimes"],
  [1, "Whenever it can"],
];

export async function playLocalBot(terms, { first, cheat } = {}) {
  const signal = pageSignal();
  try {
    const bot = await post("/bots", { ...terms, cheats: Boolean(cheat) }, signal);
    if (first === "bot") await openMatch(bot.id, null, { action: "open", query: address("", { cheat }) });
    else await navigate(address(`/play/${bot.id}`, { cheat }));
  } catch (error) {
    complain(error);
  }
}

/** A game's options, which the browser remembers, and its Play button. */
export function localChoices(game) {
  const key = `options ${game.name}`;
  const saved = new URLSearchParams(recall(key) ?? "");
  const enforceable = () => Number(depth.value) <= game.enforced_depth;
  const levels = game.difficulties.map((word, index) => [index + 1, `${capital(word)}: depth ${index + 1}`]);
  const depth = select("depth", levels, saved.get("depth") ?? game.first_depth, {
    onchange: () => enforceable() || (mode.value = "bonded"),
  });
  const modes = Object.keys(MODES).map((name) => [name, capital(name)]);
  const mode = select("mode", modes, saved.get("mode") ?? (enforceable() ? "enforced" : "bonded"), {
    onchange: () => mode.value === "enforced" && !enforceable() && (depth.value = game.enforced_depth),
  });
  const first = select("first", FIRST, saved.get("first"));
  const cheat = select("cheat", HONESTY, saved.get("cheat"));

  function play() {
    const extension = mode.value === "bonded" ? game.extension : 0;
    const terms = { game: game.name, depth: Number(depth.value), extension, mode: mode.value };
    return playLocalBot(terms, { first: first.value, cheat: cheat.value });
  }

  const more = h(
    "div.fields",
    {},
    field("First move", first),
    field("Mode", mode),
    field("Bot cheats", cheat),
  );
  const form = h(
    "form",
    { onchange: () => remember(key, String(new URLSearchParams(new FormData(form)))) },
    field("Difficulty", depth),
    h(
      "div.start",
      {},
      button(`Play ${game.title.toLowerCase()}`, play, { class: "primary" }),
      h("details", { open: Boolean(first.value || cheat.value) }, h("summary", {}, "Options"), more),
    ),
  );
  return form;
}
