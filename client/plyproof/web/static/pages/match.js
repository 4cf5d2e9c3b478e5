import { address, gameNamed, get, post, site } from "../api.js";
import { boardOf, rulesOf } from "../boards/index.js";
import { announce, capital, fill, h, pause } from "../dom.js";
import { falseClaim, verdictBadge } from "../parts/claims.js";
import { createClock } from "../parts/clock.js";
import { ask } from "../parts/dialog.js";
import { icon } from "../parts/icons.js";
import { moveLine } from "../parts/moves.js";
import { createStage, playerName, resultOf } from "../parts/stage.js";
import { reveal } from "../parts/stepper.js";
import { MODES, modeBadge, termsOf } from "../parts/terms.js";
import { badge, button, card, failure, heading, transactionLink } from "../parts/widgets.js";
import { readdress } from "../router.js";
import { complain, pollInterval, transact } from "../signing.js";
import { account, wallet } from "../wallet.js";

const CLAIMS = {
  time: "Claim the win on time",
  repetition: "Claim a draw by repetition",
  refund: "Reclaim the entry fee",
};
const RESULT_ICONS = { player: "player", bot: "bot", draw: "scales" };

export async function emptyTablePage(page) {
  const table = await get(
    `/bots/${page.id}/table`,
    { bot_first: page.query.get("first") === "bot" },
    page.signal,
  );
  new MatchPage(table, page).run();
}

export async function matchPage(page) {
  new MatchPage(await get(`/matches/${page.id}`, {}, page.signal), page).run();
}

class MatchPage {
  /** The move that is on its way to the ledger. The board shows it already. */
  sending = null;
  hint = null;
  audit = { moves: [], disputes: [] };
  /** What the contract refused of the bot, by the ply that it played instead. */
  refusals = new Map();
  /** What could not be done, by topic, with the way to try again. */
  troubles = new Map();
  /** How many reads were begun, and the latest that came back: answers can overtake each other. */
  reads = { begun: 0, latest: 0 };

  constructor(table, { query, signal, mount }) {
    Object.assign(this, { table, signal, game: gameNamed(table.bot.game) });
    this.cheat = (site.embedded && Number(query.get("cheat"))) || null;
    this.stage = createStage(this.game, table, (move) => this.move(move));
    this.clock = createClock(signal);
    this.header = h("div");
    this.status = h("section.card.status", { "aria-label": "Status" });
    this.alarms = h("div.stack");
    this.moves = h("ol.moves.scroller", { tabindex: 0, "aria-label": "Moves" });
    this.typing = boardOf(this.game).typed && this.createTyping();

    const about = [
      h("p.quiet", {}, rulesOf(this.game)),
      h("p.quiet", {}, MODES[table.bot.mode]),
      termsOf(table.bot),
    ];
    const terms = h(
      "details.card",
      { open: !site.embedded && !table.id },
      h("summary", {}, "Rules and terms"),
      about,
    );
    const side = h("div.stack", {}, this.alarms, this.status, card("Moves", this.moves, this.typing), terms);
    mount(this.game.title, this.header, h("div.table", {}, this.stage.element, side));
    this.draw();
  }

  get mine() {
    return !account() || playerName(this.table) === "You";
  }

  get myTurn() {
    return this.mine && this.table.turn === "player" && !this.sending;
  }

  async run() {
    const { signal } = this;
    wallet.addEventListener("change", () => this.draw(), { signal });
    // Another tab, or the command line, may have moved.
    document.addEventListener("visibilitychange", () => document.hidden || this.refresh(), { signal });
    this.react();
    while (!site.embedded && !signal.aborted && this.table.turn) {
      await pause(pollInterval());
      if (!document.hidden) await this.refresh();
    }
  }

  /** Do something, and if it fails keep the reason on the page until it works. */
  async attempt(topic, work, retry) {
    try {
      await work();
      if (this.troubles.delete(topic)) this.draw();
    } catch (error) {
      if (this.signal.aborted) return;
      this.troubles.set(topic, [error, retry]);
      this.draw();
    }
  }

  async refresh() {
    if (!this.table.id || this.signal.aborted) return;
    const read = ++this.reads.begun;
    const work = async () => {
      const table = await get(`/matches/${this.table.id}`, {}, this.signal);
      if (read < this.reads.latest) return;
      this.reads.latest = read;
      this.accept(table);
    };
    await this.attempt("reading", work, () => this.refresh());
  }

  accept(table) {
    const state = (each) =>
      JSON.stringify([each.plies.at(-1)?.tx, each.ply, each.ending, each.offers, each.bot]);
    const [before, last] = [this.table, table.plies.at(-1)];
    this.table = table;
    if (state(table) === state(before)) return this.clock.set(table.seconds_left);
    this.draw();
    const reply =
      last?.by === "bot" && table.ply !== before.ply ? `The bot plays ${last.spoken}: ${last.words}. ` : "";
    announce(reply + (table.turn === "player" ? "Your move." : table.turn ? "" : `${resultOf(table)}.`));
    this.react();
  }

  react() {
    const { id, bot, plies, turn } = this.table;
    const unchecked = plies.some(({ by, ply }) => by === "bot" && !this.audit.moves[ply - 1]);
    // Someone else's dispute may be what ended the match.
    if (bot.mode === "bonded" && (unchecked || !turn)) this.check();
    if (site.embedded && id && turn === "bot") this.letBotMove();
  }

  letBotMove() {
    const { id, ply } = this.table;
    const work = async () => {
      const { notes } = await post(`/matches/${id}/reply`, { blunder: this.cheat ?? 0 });
      if (notes.length) this.refusals.set(ply + 1, notes);
      await this.refresh();
    };
    return this.attempt("bot", work, () => this.letBotMove());
  }

  /** A bonded claim is recorded unchecked, so the local search checks it. */
  check() {
    const work = async () => {
      const audit = await get(`/matches/${this.table.id}/audit`, {}, this.signal);
      if (audit.problems.length) throw new Error(audit.problems[0]);
      if (audit.moves.length < this.audit.moves.length) return;
      const fresh = audit.moves.slice(this.audit.moves.length).find((move) => move.wrong);
      this.audit = audit;
      this.draw();
      if (fresh) announce(`The bot's claim at ply ${fresh.ply} is false.`);
    };
    return this.attempt("audit", work, () => this.check());
  }

  async move(text) {
    if (!this.myTurn) return;
    const chosen = this.table.legal.find(({ move, spoken }) => text === move || text === spoken);
    this.sending = { ...chosen, after: this.table.ply };
    this.draw();
    const done = await (this.table.id ? this.act("move", { move: text }) : this.open({ move: text }));
    this.sending = null;
    this.draw();
    return done;
  }

  async open(first) {
    const done = await transact("/matches", { bot: this.table.bot.id, ...first }, "match");
    if (!done || this.signal.aborted) return null;
    this.table = { ...this.table, id: done.created };
    readdress(address(`/match/${done.created}`, { cheat: this.cheat }));
    await this.refresh();
    return done;
  }

  async act(action, details) {
    const { id, ply } = this.table;
    const done = await transact(`/matches/${id}/actions`, { action, ply, ...details });
    await this.refresh();
    return done;
  }

  async resign() {
    const choice = { label: "Resign", value: true, tone: "danger" };
    if (await ask("Resign this match?", "The bot wins, and the ledger keeps it so.", [choice]))
      await this.act("resign");
  }

  async askHint() {
    const { id, bot } = this.table;
    this.hint = await get(id ? `/matches/${id}/hint` : `/bots/${bot.id}/hint`, {}, this.signal);
    this.draw();
    announce(`Try ${this.hint.spoken}: ${this.hint.words}.`);
  }

  createTyping() {
    const input = h("input", {
      "aria-label": "Type a move",
      placeholder: "Or type a move: Nf3",
      maxlength: 16,
      autocomplete: "off",
      autocapitalize: "off",
      spellcheck: "false",
    });
    const onsubmit = async (event) => {
      event.preventDefault();
      const text = input.value.trim();
      if (!text || !this.myTurn) return;
      input.value = "";
      if (!(await this.move(text))) input.value ||= text;
    };
    return h("form.typing", { onsubmit }, input, h("button.button", {}, "Move"));
  }

  draw() {
    const { table, game, sending } = this;
    const hint = this.myTurn && this.hint?.ply === table.ply && this.hint;
    const advised = hint && table.legal.find(({ spoken }) => spoken === hint.spoken);
    const early = sending?.frame && sending.after === table.ply;
    const last = early ? sending : table.plies.at(-1);
    const view = {
      frame: last?.frame ?? table.start,
      last,
      wrong: !early && this.audit.moves[table.ply - 1]?.wrong,
      legal: this.myTurn ? table.legal : [],
      advice: advised && { move: advised.move, mover: table.ply % 2 },
    };
    this.clock.set(table.seconds_left);
    const turn = [h("span.turn", {}, "To move"), table.id && this.clock.element];
    this.stage.show(view, table.turn ? { [table.turn]: turn } : {}, table);

    const cheating = this.cheat && badge("warn", "This bot is set to cheat");
    const title = table.id ? `Match ${table.id}` : "New match";
    fill(this.header, heading(title, game.title, cheating, modeBadge(table.bot), this.stage.flipButton));
    fill(this.status, table.turn ? this.drawTurn(hint) : this.drawEnd());
    const wrong =
      this.audit.moves.findLast((move) => move.proof === "refuted") ??
      this.audit.moves.findLast((move) => move.wrong);
    const troubles = [...this.troubles.values()].map((trouble) => failure(...trouble));
    fill(
      this.alarms,
      troubles,
      wrong && table.plies[wrong.ply - 1] && falseClaim(table, wrong, this.audit.disputes),
    );
    this.drawMoves();
    if (this.typing) this.typing.hidden = !table.turn || !this.mine;
  }

  drawTurn(hint) {
    const { id, bot, turn, offers } = this.table;
    const fee = bot.fee ? ` and pays the entry fee of ${bot.fee}` : "";
    if (!this.mine) {
      return [
        h("h2", {}, `The ${turn} is to move`),
        h("p.quiet", {}, "This match is another account's. You are watching."),
      ];
    }
    if (!id && turn === "bot") {
      const open = button("Open the match", () => this.open({}), { class: "primary" });
      return [
        h("h2", {}, "The bot starts"),
        h("p.quiet", {}, `One transaction opens the match${fee}.`),
        h("div.row", {}, open),
      ];
    }
    let [title, text] = ["Your move", id ? this.lastClaim() : `Your first move opens the match${fee}.`];
    if (this.sending) [title, text] = ["Sending your move", "It counts once it is in a block."];
    if (turn === "bot") {
      title = site.embedded ? "The bot is thinking" : "Waiting for the bot";
      text = offers.includes("time") ? "Its clock has run out." : `It searches to ${bot.search}.`;
    }
    const claim = (action) =>
      offers.includes(action) && button(CLAIMS[action], () => this.act(action), { class: "primary" });
    const unless = (able) => ({ "aria-disabled": String(!able) });
    return [
      h("h2", {}, !this.myTurn && icon("busy"), title),
      h("p.quiet", {}, hint ? ["Try ", h("b.chip", {}, hint.spoken), ` (${hint.words}).`] : text),
      h(
        "div.row",
        {},
        claim("time"),
        claim("repetition"),
        button("Hint", () => this.askHint().catch(complain), { symbol: "hint", ...unless(this.myTurn) }),
        button("Resign", () => this.resign(), {
          symbol: "flag",
          ...unless(offers.includes("resign") && !this.sending),
        }),
      ),
    ];
  }

  lastClaim() {
    const last = this.table.plies.at(-1);
    return last ? `The bot played ${last.spoken} and claims “${last.words}”.` : "You start.";
  }

  drawEnd() {
    const { table } = this;
    const again = address(`/play/${table.bot.id}`, { first: table.bot_first && "bot", cheat: this.cheat });
    return [
      h("h2.result", {}, icon(RESULT_ICONS[table.result]), resultOf(table)),
      h("p.quiet", {}, `Match ${table.id} is over: ${table.ending}.`),
      h(
        "div.row",
        {},
        h("a.button.primary", { href: `/audit/${table.id}` }, icon("search"), "Audit this match"),
        h("a.button", { href: table.bot.status === "active" ? again : "/" }, "Play again"),
        this.mine && table.offers.includes("refund") && button(CLAIMS.refund, () => this.act("refund")),
      ),
    ];
  }

  drawMoves() {
    const { plies, bot } = this.table;
    const row = (ply) => {
      const finding = this.audit.moves[ply.ply - 1];
      if (ply.by === "player") return h("li", {}, h("div.move", {}, moveLine(ply)));
      const enforced = bot.mode === "enforced";
      const proof = enforced ? "Accepted by the contract" : capital(finding?.proof_words ?? "recorded");
      return h(
        "li",
        { class: finding?.wrong && "wrong" },
        h(
          "div.move",
          {},
          moveLine(ply, ply.words, enforced ? badge("good", "Optimal") : verdictBadge(finding)),
        ),
        h("p.proof", {}, h("span", {}, proof), transactionLink(ply.tx)),
        this.refusals.get(ply.ply)?.map((note) => h("p.proof.refusal", {}, note)),
      );
    };
    const drawn = JSON.stringify([
      plies.length,
      plies.at(-1)?.tx,
      this.audit.moves.map((move) => move.proof),
    ]);
    if (this.moves.dataset.drawn === drawn) return;
    this.moves.dataset.drawn = drawn;
    fill(
      this.moves,
      plies.length
        ? plies.map(row)
        : h("li.empty", {}, "Each of the bot's moves will show its score and its proof here."),
    );
    reveal(this.moves, this.moves.lastChild);
  }
}
