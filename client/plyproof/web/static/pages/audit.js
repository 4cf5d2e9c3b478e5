// One match, ply by ply.

import { address, gameNamed, get } from "../api.js";
import { announce, capital, counted, fill, h } from "../dom.js";
import { createChart } from "../parts/chart.js";
import { falseClaim, verdictBadge } from "../parts/claims.js";
import { exportButtons } from "../parts/exports.js";
import { icon } from "../parts/icons.js";
import { contractQuestion, createScores, createTree } from "../parts/inquiry.js";
import { moveLine } from "../parts/moves.js";
import { createStage, playerName } from "../parts/stage.js";
import { createStepper, reveal } from "../parts/stepper.js";
import { modeBadge } from "../parts/terms.js";
import { card, facts, failure, heading, transactionLink, waiting } from "../parts/widgets.js";
import { readdress } from "../router.js";

const CHECKERS = { search: "the local search", contract: "the contract" };

function summary(match, { moves, problems }) {
  const claims = moves.filter((move) => move.proof);
  const unverified = claims.filter((move) => move.verdict === "unverified").length;
  const callout = (tone, symbol, title, text) =>
    h("section.callout", { class: tone }, icon(symbol), h("div", {}, h("h2", {}, title), h("p", {}, text)));
  if (problems.length || unverified) {
    const text = problems.join(" ") || `${counted(unverified, "claim")} could not be checked.`;
    return callout("warn", "warn", "Not established", `${text} This says nothing about the bot's honesty.`);
  }
  if (claims.some((move) => move.wrong)) return null;
  if (!claims.length) return callout("plain", "bot", "No claim yet", "The bot has not moved.");
  const text = `${counted(claims.length, "claim")} checked: optimal at ${match.bot.search}.`;
  return callout("good", "shield", "Every claim is true", text);
}

function details(ply, finding) {
  return facts([
    ["Claimed", ply.words && capital(ply.words)],
    [ply.words ? "True score" : "Score", finding?.words && capital(finding.words)],
    ["Best move", finding?.better && [h("b.chip", {}, finding.better.spoken), ` ${finding.better.words}`]],
    ["Verdict", !finding?.better && finding?.reason && capital(finding.reason)],
    ["Checked by", capital(finding?.checked_by.map((name) => CHECKERS[name]).join(" and ") ?? "")],
    ["On the ledger", finding?.proof && capital(finding.proof_words)],
    ["Note", finding?.note],
    [`Block ${ply.block}`, transactionLink(ply.tx)],
  ]);
}

export async function auditPage({ id, query, signal, mount }) {
  const match = await get(`/matches/${id}`, {}, signal);
  const { plies } = match;
  const game = gameNamed(match.bot.game);
  const stage = createStage(game, match);
  const stepper = createStepper("Ply", step, signal, stage.flipButton);
  const [scores, tree] = [createScores(match, signal), createTree(match, signal)];
  const verdict = h("div.stack.verdicts", {}, h("div.card", {}, waiting("Searching every move again")));
  const [title, detail, question] = [h("h2"), h("div"), h("div.question")];
  const list = h("ol.moves.scroller", { "aria-label": "Moves" });
  const disputes = h("div.stack");
  const graph = h("div", {}, waiting("Scoring"));
  const inquiry = h("div.inquiry", {}, scores.element, tree.element);

  const named =
    query.has("ply") && Math.min(Math.max(Number.parseInt(query.get("ply")) || 0, 0), plies.length);
  let at = named === false ? plies.length : named;
  let steered = named !== false;
  let [audit, chart] = [null, null];

  function step(to) {
    steered = true;
    readdress(address(`/audit/${id}`, { ply: to }));
    select(to);
    announce(to ? `Ply ${to}: the ${plies[to - 1].by} plays ${plies[to - 1].spoken}.` : "The start.");
  }

  function select(to) {
    const ply = plies[(at = to) - 1];
    inquiry.hidden = !ply;
    fill(question, ply && contractQuestion(match, ply, signal));
    if (ply) {
      const { position } = plies[at - 2]?.frame ?? match.start;
      scores.show(position, ply);
      tree.show(position);
    }
    draw();
  }

  function draw() {
    const [ply, finding] = [plies[at - 1], audit?.moves[at - 1]];
    const advice = finding?.better && { move: finding.better.move, mover: (at - 1) % 2 };
    stage.show({ frame: ply?.frame ?? match.start, last: ply, wrong: finding?.wrong, advice });
    stepper.show(at, plies.length);
    chart?.show(at);
    fill(
      title,
      ply ? [`Ply ${at}: the ${ply.by} plays ${ply.spoken}`, finding && verdictBadge(finding)] : "The start",
    );
    fill(detail, ply ? details(ply, finding) : h("p.quiet", {}, "Choose a move to look into it."));
    [...list.children].forEach(
      (row, index) => (row.firstChild.ariaCurrent = index + 1 === at ? "step" : null),
    );
    reveal(list, list.children[at - 1]);
    if (!audit) return;
    const wrong = finding?.wrong ? finding : audit.moves.find((move) => move.wrong);
    fill(verdict, wrong && falseClaim(match, wrong, audit.disputes), summary(match, audit));
  }

  function drawList() {
    const row = (ply) => {
      const finding = audit?.moves[ply.ply - 1];
      const line = moveLine(ply, finding?.words, (finding || ply.by === "bot") && verdictBadge(finding));
      const attributes = { type: "button", "data-key": ply.ply, onclick: () => step(ply.ply) };
      return h("li", { class: finding?.wrong && "wrong" }, h("button.move", attributes, line));
    };
    fill(list, plies.map(row));
  }

  async function judge() {
    try {
      audit = await get(`/matches/${id}/audit`, {}, signal);
    } catch (error) {
      fill(graph, h("p.quiet", {}, "The scores are not known yet."));
      return fill(verdict, failure(error, judge));
    }
    // The match may have gone on since it was read.
    audit.moves = audit.moves.slice(0, plies.length);
    if (plies.length) chart = createChart(match, audit.moves, step, signal);
    fill(graph, chart?.parts);
    const dispute = ({ id: number, ply, attack, ending }) =>
      h(
        "li",
        {},
        h("a", { href: `/dispute/${number}` }, `Dispute ${number}`),
        ` on ply ${ply}, “${attack}”: ${ending}.`,
      );
    fill(
      disputes,
      audit.disputes.length > 0 && card("Disputes", h("ul.plain-list", {}, audit.disputes.map(dispute))),
    );
    drawList();
    const wrong = audit.moves.find((move) => move.wrong);
    if (wrong && !steered) select(wrong.ply);
    else draw();
  }

  const scoreCard = card("The score, from the bot's side", graph);
  scoreCard.classList.add("graph");
  const resume =
    match.turn &&
    h("a.button.small", { href: `/match/${id}` }, playerName(match) === "You" ? "Resume" : "Watch");
  const tools = [modeBadge(match.bot), resume, exportButtons({ match: id }, game.standards.includes("pgn"))];
  const focus = h("section.card.ply", { "aria-label": "This ply" }, title, detail, question);
  const side = h("div.stack", {}, verdict, focus, plies.length > 0 && card("Moves", list), disputes);
  mount(
    `Audit of match ${id}`,
    heading(`Audit of match ${id}`, `${game.title}: ${match.ending}`, tools),
    h(
      "div.stack",
      {},
      h(
        "div.table",
        {},
        h("div.stack", {}, stage.element, stepper.element, plies.length > 0 && scoreCard),
        side,
      ),
      inquiry,
    ),
  );
  drawList();
  select(at);
  await judge();
}
