// What is known of a bot's claim, and what can be done about a false one.

import { get, site } from "../api.js";
import { capital, h } from "../dom.js";
import { navigate } from "../router.js";
import { complain, transact } from "../signing.js";
import { account } from "../wallet.js";
import { ask } from "./dialog.js";
import { icon } from "./icons.js";
import { notify } from "./notice.js";
import { badge, button } from "./widgets.js";

/** `finding` is the audit's, or undefined while that runs. */
export function verdictBadge(finding) {
  if (!finding) return badge("plain", "Checking", "busy");
  if (finding.wrong) return badge("bad", finding.proof === "refuted" ? "Refuted" : "False claim");
  if (finding.verdict === "optimal") return badge("good", "Optimal");
  if (finding.verdict === "unverified") return badge("warn", "Unverified");
  return finding.verdict === "mistake" && badge("warn", "Mistake");
}

/** One badge for a whole audit. Trouble is neither guilt nor innocence. */
export function auditBadge({ moves, problems }) {
  if (moves.some((move) => move.wrong)) return badge("bad", "False claim");
  if (problems.length || moves.some((move) => move.verdict === "unverified"))
    return badge("warn", "Unverified");
  return moves.some((move) => move.proof) ? badge("good", "All claims true") : badge("plain", "No claim yet");
}

async function challenge(match, ply) {
  const { stake, reward, status, dispute_clock: clock } = match.bot;
  const prize = status === "slashed" ? "The bond is gone, so there is no reward" : `A win pays you ${reward}`;
  const question =
    `You stake ${stake}. ${prize}. You must sign each of your moves in the dispute within ${clock}, ` +
    "or lose the stake.";
  const choice = { label: `Stake ${stake}`, value: true, tone: "danger" };
  if (!site.embedded && !(await ask("Challenge this claim?", question, [choice]))) return;
  const done = await transact("/disputes", { match: match.id, ply }, "dispute");
  if (done) await navigate(`/dispute/${done.created}`);
}

/** The alarm for a false claim, with the way to its dispute. */
export function falseClaim(match, finding, disputes) {
  const { ply, spoken } = match.plies[finding.ply - 1];
  const dispute = disputes.findLast((each) => each.ply === ply);
  const { stake, reward, status } = match.bot;
  const { better, words } = finding;
  const fault = better
    ? [` (${words}), and `, h("b.chip", {}, better.spoken), ` is better (${better.words}).`]
    : `, and it is ${finding.reason}.`;
  const open = finding.proof === "open";
  const offer = status === "slashed" ? `Stake ${stake} to refute it.` : `Stake ${stake} to win ${reward}.`;
  return h(
    "section.callout.bad",
    { "aria-label": `False claim at ply ${ply}` },
    icon("bad"),
    h(
      "div",
      {},
      h("h2", {}, `False claim at ply ${ply}`),
      h("p", {}, "The bot played ", h("b.chip", {}, spoken), fault),
      h("p.quiet", {}, open ? offer : `${capital(finding.proof_words)}.`),
      h(
        "div.row",
        {},
        open && button("Challenge", () => challenge(match, ply), { symbol: "scales", class: "danger" }),
        dispute && h("a.button", { href: `/dispute/${dispute.id}` }, "See the dispute"),
      ),
    ),
  );
}

/** What the arena holds for this visitor, and their unfinished matches and disputes. */
export async function holdings(signal) {
  return account()
    ? get("/account", { account: account() }, signal)
    : { credit: null, unfinished: [], disputes: [] };
}

export function collectButton(credit, after) {
  async function collect() {
    if (!(await transact("/withdrawals", {}))) return;
    notify("good", "Collected", `${credit} is in your account.`);
    await after().catch(complain);
  }
  return button(`Collect ${credit}`, collect, { symbol: "wallet", class: "primary" });
}
