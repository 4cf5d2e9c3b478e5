import { address, gameNamed, get, post, site } from "../api.js";
import { picture, rulesOf } from "../boards/index.js";
import { capital, counted, fill, h } from "../dom.js";
import { collectButton, holdings } from "../parts/claims.js";
import { icon } from "../parts/icons.js";
import { MODES, modeBadge, termsOf } from "../parts/terms.js";
import { badge, button, field, prose, select, upTo } from "../parts/widgets.js";
import { navigate } from "../router.js";
import { complain, transact } from "../signing.js";
import { wallet } from "../wallet.js";

const BOTS_AT_FIRST = 8;
const MATCHES_AT_MOST = 6;
const HONESTY = [
  ["", "Never"],
  [0.3, "Sometimes"],
  [1, "Whenever it can"],
];

const takesMatches = (bot) => bot.status === "active" && bot.game !== null;

/** Sit down against a bot. Where a wallet signs, the table shows the terms before anything is sent. */
async function sit(bot, { first, cheat } = {}) {
  if (first !== "bot" || !site.embedded) return navigate(address(`/play/${bot.id}`, { first, cheat }));
  const done = await transact("/matches", { bot: bot.id }, "match");
  if (done) await navigate(address(`/match/${done.created}`, { cheat }));
}

const playLocalBot = (terms, habits) => post("/bots", terms).then((bot) => sit(bot, habits), complain);

function hero() {
  const [game] = site.games;
  const cheat = () => playLocalBot({ game: game.name, mode: "bonded" }, { cheat: 1 });
  const actions = site.embedded
    ? [
        button("Play now", () => playLocalBot({ game: game.name }), { class: ["primary", "large"] }),
        button("Catch a cheat", cheat, { symbol: "search", class: "large" }),
      ]
    : h("a.button.large", { href: "/audit" }, icon("search"), "Audit the matches");
  const point = (symbol, title, text) =>
    h("li", {}, icon(symbol), h("div", {}, h("strong", {}, title), h("p", {}, text)));
  return h(
    "section.hero",
    {},
    h(
      "div",
      {},
      h("h1", {}, "Play an AI that ", h("em", {}, "cannot cheat unseen")),
      h(
        "p.lead",
        {},
        "Each of its moves is a claim on the ledger: the best there is, at the depth it advertised.",
      ),
      h("div.row", {}, actions),
    ),
    h(
      "ul.points",
      {},
      point("shield", "Enforced bots", MODES.enforced),
      point("scales", "Bonded bots", MODES.bonded),
      point("search", "Open to audit", "Anyone can replay a match, score every move and ask the contract."),
    ),
  );
}

function localChoices(game) {
  const enforceable = () => Number(depth.value) <= game.enforced_depth;
  const depth = select("depth", upTo(game.deepest), game.depth, {
    onchange: () => enforceable() || (mode.value = "bonded"),
  });
  const modes = Object.keys(MODES).map((name) => [name, capital(name)]);
  const mode = select("mode", modes, enforceable() ? "enforced" : "bonded", {
    onchange: () => mode.value === "enforced" && !enforceable() && (depth.value = game.enforced_depth),
  });
  const first = select(
    "first",
    [
      ["", "You"],
      ["bot", "The bot"],
    ],
    "",
  );
  const cheat = select("cheat", HONESTY, "");

  function play() {
    const extension = mode.value === "bonded" ? game.extension : 0;
    const terms = { game: game.name, depth: Number(depth.value), extension, mode: mode.value };
    return playLocalBot(terms, { first: first.value, cheat: cheat.value });
  }

  const fields = [
    field("Depth", depth),
    field("First move", first),
    field("Mode", mode),
    field("Bot cheats", cheat),
  ];
  return [
    button(`Play ${game.title.toLowerCase()}`, play, { class: "primary" }),
    h("details", {}, h("summary", {}, "Options"), h("div.fields", {}, fields)),
  ];
}

function gameCard(game, bots) {
  const rival = bots.find((bot) => bot.game === game.name && takesMatches(bot));
  const remote = rival
    ? h("a.button.primary", { href: `/play/${rival.id}` }, `Play ${game.title.toLowerCase()}`)
    : h("p.quiet.fine", {}, "No bot plays this game here now.");
  return h(
    "article.card.game",
    { "aria-label": game.title },
    h("div.picture", {}, picture(game)),
    h("h3", {}, game.title),
    h("p.quiet", {}, rulesOf(game)),
    h("div.start", {}, site.embedded ? localChoices(game) : remote),
  );
}

function botRow(bot) {
  const { bot: won = 0, draw = 0, player: lost = 0 } = bot.results;
  const tone = bot.status === "slashed" ? "bad" : "plain";
  const seat = (label, first) =>
    button(label, () => sit(bot, { first }), {
      class: "small",
      "aria-label": `${label} against bot ${bot.id}`,
    });
  return h(
    "li.bot-row",
    { "aria-label": `Bot ${bot.id}` },
    h(
      "div.who",
      {},
      h("span.avatar.bot", {}, icon("bot")),
      h(
        "div",
        {},
        h("strong", {}, `Bot ${bot.id} · ${gameNamed(bot.game)?.title ?? "Unknown game"}`),
        h("span.quiet", {}, `${capital(bot.search)} · ${bot.fee ? `fee ${bot.fee}` : "no fee"}`),
      ),
    ),
    h("div.row", {}, modeBadge(bot), bot.game ? badge("good", "Known code") : badge("warn", "Unknown code")),
    h("a.record", { href: `/audit?bot=${bot.id}` }, `${won} won · ${draw} drawn · ${lost} lost`),
    h(
      "div.row.seats",
      {},
      takesMatches(bot) && [seat("Play first", ""), seat("Play second", "bot")],
      bot.status !== "active" && badge(tone, capital(bot.status)),
    ),
    h("details", {}, h("summary", {}, "Terms"), termsOf(bot)),
  );
}

function botList(bots) {
  if (!bots.length) {
    const text = site.embedded
      ? "None yet. Your first match registers one."
      : "This arena has no bot yet. Add one with `plyproof bot register`, and serve it with `plyproof bot run`.";
    return h("p.card.empty", {}, prose(text));
  }
  const sorted = bots.toSorted((a, b) => takesMatches(b) - takesMatches(a));
  const list = h("ul.card.rows", {}, sorted.slice(0, BOTS_AT_FIRST).map(botRow));
  const more = button(`Show all ${bots.length}`, () => {
    list.append(...sorted.slice(BOTS_AT_FIRST).map(botRow));
    more.remove();
  });
  return [list, bots.length > BOTS_AT_FIRST && more];
}

function resumeCard(href, title, state) {
  const words = h("div", {}, h("strong", {}, title), h("span.quiet", {}, state));
  return h("a.card.resume", { href }, words, icon("arrow"));
}

function unfinishedCard({ id, bot, ply, turn }) {
  const state = `${turn === "player" ? "Your move" : "The bot's move"} · ${counted(ply, "ply", "plies")} played`;
  return resumeCard(`/match/${id}`, `${gameNamed(bot.game)?.title ?? "Unknown game"} · match ${id}`, state);
}

function disputeCard({ id, match, my_turn: mine }) {
  const state = mine ? "Your move, and your stake is at risk" : "The operator's move";
  return resumeCard(`/dispute/${id}`, `Dispute ${id} · match ${match}`, state);
}

const section = (title, ...children) =>
  h("section.section", { "aria-label": title }, h("h2", {}, title), children);

export async function lobbyPage({ signal, mount }) {
  const mine = h("div");

  async function drawMine() {
    const { credit, unfinished, disputes } = await holdings(signal);
    const all = address("/audit", { player: unfinished[0]?.player, result: "ongoing" });
    fill(
      mine,
      credit &&
        h(
          "div.card.credit",
          {},
          h("p", {}, `The arena holds ${credit} for you.`),
          collectButton(credit, drawMine),
        ),
      disputes.length > 0 && section("Your open disputes", h("div.tiles", {}, disputes.map(disputeCard))),
      unfinished.length > 0 &&
        section(
          "Your unfinished matches",
          h("div.tiles", {}, unfinished.slice(0, MATCHES_AT_MOST).map(unfinishedCard)),
          unfinished.length > MATCHES_AT_MOST && h("a.button", { href: all }, `See all ${unfinished.length}`),
        ),
    );
  }

  wallet.addEventListener("change", () => drawMine().catch(complain), { signal });
  const [{ bots }] = await Promise.all([get("/bots", {}, signal), drawMine()]);
  const games = h(
    "div.tiles",
    {},
    site.games.map((game) => gameCard(game, bots)),
  );
  mount("Play", hero(), mine, section("Games", games), section("Bots", botList(bots)));
}
