// A dispute, played out on the board.

import { gameNamed, get, site } from "../api.js";
import { announce, capital, fill, h, pause } from "../dom.js";
import { collectButton, holdings } from "../parts/claims.js";
import { createClock } from "../parts/clock.js";
import { icon } from "../parts/icons.js";
import { moveLine } from "../parts/moves.js";
import { createStage } from "../parts/stage.js";
import { createStepper, reveal } from "../parts/stepper.js";
import { addressLink, button, card, facts, failure, heading, transactionLink } from "../parts/widgets.js";
import { pollInterval, transact } from "../signing.js";
import { account, isMine, wallet } from "../wallet.js";

// Long enough to follow each move on the board.
const BEAT = 700;
const ATTACKS = {
  "there is better":
    "The challenger takes the bot's side, and wins if the line ends above the claimed score.",
  "it is worse": "The challenger takes the player's side, and wins if the line ends below the claimed score.",
};

export async function disputePage({ id, signal, mount }) {
  let dispute = await get(`/disputes/${id}`, {}, signal);
  const { match, claim } = dispute;
  const game = gameNamed(match.bot.game);
  // The first move of either attack is on the bot's side.
  const sideOf = (number) => (number % 2 ? "bot" : "player");
  const challengerSide = dispute.line[0].by === "challenger" ? "bot" : "player";
  const roleOf = (side) => (side === challengerSide ? "Challenger" : "Operator");
  const stage = createStage(game, match, null, { bot: roleOf("bot"), player: roleOf("player") });
  const stepper = createStepper("Move", step, signal, stage.flipButton);
  const clock = createClock(signal);
  const status = h("div.stack");
  const list = h("ol.moves.scroller", { "aria-label": "The line" });
  let [chosen, credit, trouble, stalled] = [null, null, null, false];

  const state = () =>
    JSON.stringify([dispute.line.length, dispute.verdict, dispute.owed, credit, trouble?.message]);

  /** At the line's end, the board follows each new move. */
  function step(to) {
    chosen = to === dispute.line.length ? null : to;
    draw();
  }

  async function refresh() {
    const before = state();
    try {
      dispute = await get(`/disputes/${id}`, {}, signal);
      if (dispute.verdict !== "open") ({ credit } = await holdings(signal));
      trouble = null;
    } catch (error) {
      if (signal.aborted) return;
      trouble = error;
    }
    clock.set(dispute.seconds_left);
    if (before === state()) return;
    draw();
    const last = dispute.line.at(-1);
    announce(
      dispute.verdict === "open" ? `The ${last.by} plays ${last.spoken}.` : `${capital(dispute.ending)}.`,
    );
  }

  async function takeTurn() {
    stalled = !(await transact(`/disputes/${id}/turns`, { step: dispute.line.length }));
    await refresh();
    draw();
  }

  function drawOpen() {
    const late = dispute.seconds_left < 0;
    const mine = dispute.owed === "challenger" && (!account() || isMine(dispute.challenger));
    const lines = (title, text, action) =>
      h(
        "section.card.status",
        { "aria-label": "Status" },
        h("h2", {}, !action && icon("busy"), title),
        h("p.quiet", {}, text),
        action && h("div.row", {}, action),
      );
    const act = (label) => button(label, takeTurn, { class: "primary" });
    if (site.embedded) {
      return lines(
        "The dispute is under way",
        "Each side plays its best move, one transaction at a time.",
        stalled && act("Go on"),
      );
    }
    if (mine && late)
      return lines("The operator is late", "Its clock has run out.", act("Claim the win on time"));
    if (mine)
      return lines(
        "Your move",
        "The search finds your best move. Sign it before the clock runs out.",
        act("Play the best move"),
      );
    if (late && dispute.owed === "operator")
      return lines("The challenger is late", "The operator may claim the stake.");
    return lines(
      `Waiting for the ${late ? "challenger" : dispute.owed}`,
      "A side that misses its clock loses.",
    );
  }

  function drawEnd() {
    const won = dispute.verdict === "refuted" || dispute.verdict === "forfeited";
    const leaf = dispute.leaf && `The bot claimed “${claim.words}”, and the line ends at “${dispute.leaf}”. `;
    const outcome = won
      ? `Bot ${match.bot.id} has lost the match and its bond of ${match.bot.bond}.`
      : `The stake of ${match.bot.stake} goes to the operator.`;
    const audit = h("a.button", { href: `/audit/${match.id}?ply=${claim.ply}` }, "Audit the match");
    return h(
      "section.callout",
      { class: won ? "good" : "plain", "aria-label": "Status" },
      icon("scales"),
      h(
        "div",
        {},
        h("h2", {}, capital(dispute.ending)),
        h("p", {}, leaf, outcome),
        h("div.row", {}, credit && collectButton(credit, refresh), audit),
      ),
    );
  }

  function draw() {
    const { line, verdict } = dispute;
    const at = chosen ?? line.length;
    clock.set(dispute.seconds_left);
    const turn = { [sideOf(line.length + 1)]: [h("span.turn", {}, "To move"), clock.element] };
    stage.show(
      { frame: line[at - 1]?.frame ?? dispute.start, last: line[at - 1] },
      verdict === "open" ? turn : {},
    );
    stepper.show(at, line.length);
    fill(status, trouble && failure(trouble, refresh), verdict === "open" ? drawOpen() : drawEnd());
    const row = (move, index) => {
      const number = index + 1;
      const attributes = {
        type: "button",
        "data-key": number,
        "aria-current": number === at && "step",
        onclick: () => step(number),
      };
      const cells = moveLine(
        { ply: number, by: sideOf(number), spoken: move.spoken },
        index === 0 && move.by === "operator" ? "disputed" : move.by,
      );
      return h("li.split", {}, h("button.move", attributes, cells), transactionLink(move.tx));
    };
    fill(list, line.map(row));
    reveal(list, list.children[at - 1]);
  }

  const about = card(
    "The claim",
    h(
      "p.quiet",
      {},
      `A score is a promise about a game, so it is tested by playing that game. ${ATTACKS[dispute.attack]}`,
    ),
    facts([
      [
        "Claim",
        h(
          "a",
          { href: `/audit/${match.id}?ply=${claim.ply}` },
          `${claim.spoken} at ply ${claim.ply}: ${claim.words}`,
        ),
      ],
      ["Attack", `“${capital(dispute.attack)}”`],
      ["Stake", match.bot.stake],
      ["Challenger", addressLink(dispute.challenger)],
    ]),
  );
  mount(
    `Dispute ${id}`,
    heading(`Dispute ${id} · match ${match.id}`, `${game.title}: “${dispute.attack}”`),
    h(
      "div.table",
      {},
      h("div.stack", {}, stage.element, stepper.element),
      h("div.stack", {}, status, card("The line", list), about),
    ),
  );
  draw();
  wallet.addEventListener("change", () => refresh().then(draw), { signal });

  if (dispute.verdict !== "open") await refresh();
  while (dispute.verdict === "open") {
    await pause(site.embedded ? BEAT : pollInterval());
    if (signal.aborted) return;
    await (site.embedded && !stalled ? takeTurn() : refresh());
  }
}
