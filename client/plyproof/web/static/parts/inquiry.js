// The questions that an audit can ask about one ply.

import { gameNamed, get } from "../api.js";
import { boardOf } from "../boards/index.js";
import { capital, fill, h, pause } from "../dom.js";
import { drawTree } from "./tree.js";
import { badge, button, card, copyButton, facts, failure, field, select, upTo, waiting } from "./widgets.js";

const ALGORITHMS = [
  ["alphabeta", "Alpha-beta"],
  ["negascout", "NegaScout"],
  ["minimax", "Minimax"],
];
// Someone who steps through a match starts no search for the plies that they pass.
const SETTLE = 150;

/** An element that shows the answer to the last question that it was given. */
function createAnswer(pageSignal) {
  const element = h("div.answer");
  let current;
  async function load(doing, path, parameters, draw) {
    current?.abort();
    const signal = AbortSignal.any([(current = new AbortController()).signal, pageSignal]);
    element.ariaBusy = "true";
    if (!element.firstChild) fill(element, waiting(doing));
    try {
      await pause(SETTLE);
      fill(element, draw(await get(path, parameters, signal)));
    } catch (error) {
      if (signal.aborted) return;
      fill(
        element,
        failure(error, () => load(doing, path, parameters, draw)),
      );
    }
    element.ariaBusy = null;
  }
  return { element, load };
}

export function createScores(match, signal) {
  const answer = createAnswer(signal);
  const { game, depth, extension } = match.bot;

  function draw(played, found) {
    const best = found.moves[0].score;
    const row = ({ move, spoken, score, words }) =>
      h(
        "li",
        { class: move === played.move && "played" },
        h("strong", {}, spoken),
        h("span", {}, words),
        move === played.move && badge("plain", "Played"),
        score === best && badge("good", "Best"),
      );
    const shallow = found.depth < depth ? ` Only depth ${found.depth} was finished in time.` : "";
    return [
      h("p.quiet", {}, `What the ${played.by} could have played at ply ${played.ply}.${shallow}`),
      h("ol.scores.scroller", { tabindex: 0, "aria-label": "Moves, best first" }, found.moves.map(row)),
    ];
  }

  return {
    element: card("Every move's score", answer.element),
    show(position, played) {
      answer.load("Scoring", "/scores", { game, position, depth, extension }, (found) => draw(played, found));
    },
  };
}

export function createTree(match, signal) {
  const answer = createAnswer(signal);
  const { game, depth } = match.bot;
  const limits = boardOf(gameNamed(game)).treeDepths ?? { usual: depth, deepest: depth };
  const algorithms = select("algorithm", ALGORITHMS, "alphabeta", { onchange: load });
  const depths = select("depth", upTo(limits.deepest), limits.usual, { onchange: load });
  let position;

  function load() {
    answer.load(
      "Searching",
      "/tree",
      { game, position, depth: depths.value, algorithm: algorithms.value },
      (tree) => drawTree(tree, match.bot),
    );
  }

  const controls = h("div.row.inline", {}, field("Algorithm", algorithms), field("Depth", depths));
  const element = card("Search tree", controls, answer.element);
  element.classList.add("tree-card");
  return {
    element,
    show(shown) {
      position = shown;
      load();
    },
  };
}

function drawVerification(answer, ply) {
  const search = `depth ${answer.depth}${answer.extension ? `, extension ${answer.extension}` : ""}`;
  const misscored = answer.whole && answer.optimal && ply.by === "bot" && ply.claimed !== answer.score;
  // A shallower search than the bot's proves nothing about its claim, so it gets no colour.
  const tone = !answer.whole
    ? "plain"
    : answer.optimal && !misscored
      ? "good"
      : ply.by === "bot"
        ? "bad"
        : "warn";
  const shallow =
    "The bot's own search is too large for one call, so this is a shallower one and says nothing of its " +
    "claims. A dispute tests those at full depth.";
  return [
    badge(tone, `The contract says: ${answer.optimal ? "optimal" : "not optimal"} at ${search}`),
    misscored && h("p", {}, `The move scores ${answer.score}, and the bot claimed ${ply.claimed}.`),
    !answer.whole && h("p.quiet", {}, shallow),
    facts([
      ["This move", capital(answer.score_words)],
      ["Best move", capital(answer.value_words)],
      ["Gas", answer.gas?.toLocaleString("en")],
      ["Ask it yourself", copyButton("cast call", answer.call.cast, "command")],
    ]),
  ];
}

export function contractQuestion(match, ply, signal) {
  const element = h("div.verification", { "aria-live": "polite" });
  async function askContract() {
    try {
      const answer = await get(`/matches/${match.id}/plies/${ply.ply}/verify`, {}, signal);
      fill(element, drawVerification(answer, ply));
    } catch (error) {
      fill(element, failure(error));
    }
  }
  return [button("Ask the contract", askContract, { symbol: "shield" }), element];
}
