// The list of matches.

import { address, gameNamed, get, site } from "../api.js";
import { counted, fill, h } from "../dom.js";
import { auditBadge } from "../parts/claims.js";
import { exportButtons } from "../parts/exports.js";
import { icon } from "../parts/icons.js";
import { playerName, resultOf } from "../parts/stage.js";
import { badge, button, failure, field, heading, select } from "../parts/widgets.js";
import { readdress } from "../router.js";

const RESULTS = [
  ["", "Any"],
  ["player", "The player won"],
  ["bot", "The bot won"],
  ["draw", "Drawn"],
  ["ongoing", "In play"],
];

function row(match, verdict) {
  const { id, bot, ply } = match;
  const lines = (main, minor) => h("div", {}, h("strong", {}, main), h("span.quiet", {}, minor));
  return h(
    "li",
    {},
    h(
      "a.match-row",
      { href: `/audit/${id}` },
      lines(`Match ${id}`, gameNamed(bot.game)?.title ?? "Unknown game"),
      lines(`${playerName(match)} against bot ${bot.id}`, `${bot.search}, ${bot.mode}`),
      lines(resultOf(match), counted(ply, "ply", "plies")),
      verdict,
      icon("next"),
    ),
  );
}

/** One match at a time, from the top, so that a long list never fills the server's queue. */
async function judgeEach(matches, verdicts, signal) {
  for (const [index, match] of matches.entries()) {
    try {
      const audit = match.bot.game && (await get(`/matches/${match.id}/audit`, {}, signal));
      fill(verdicts[index], audit ? auditBadge(audit) : badge("warn", "Unknown code"));
    } catch {
      if (signal.aborted) return;
      fill(verdicts[index], badge("warn", "Unverified"));
    }
  }
}

export async function auditsPage({ query, signal: pageSignal, mount }) {
  const text = (name, placeholder) =>
    h("input", { name, placeholder, value: query.get(name), autocomplete: "off", spellcheck: "false" });
  const games = [["", "Any"], ...site.games.map((game) => [game.name, game.title])];
  const form = h(
    "form.filters",
    {
      role: "search",
      "aria-label": "Matches",
      onchange: () => load(1),
      onsubmit: (event) => event.preventDefault(),
    },
    field("Game", select("game", games, query.get("game"))),
    field("Result", select("result", RESULTS, query.get("result"))),
    field("Bot", text("bot", "Its number")),
    field("Player", text("player", "0x…")),
  );
  const [results, tools] = [h("div.stack"), h("div.row")];
  let current;

  async function load(page) {
    current?.abort();
    const signal = AbortSignal.any([(current = new AbortController()).signal, pageSignal]);
    const filters = Object.fromEntries([...new FormData(form)].map(([name, value]) => [name, value.trim()]));
    readdress(address("/audit", { ...filters, page: page > 1 && page }));
    try {
      draw(await get("/matches", { ...filters, page }, signal), filters, page, signal);
    } catch (error) {
      if (signal.aborted) return;
      fill(tools);
      fill(
        results,
        failure(error, () => load(page)),
      );
    }
  }

  function draw({ matches, total, pages }, filters, page, signal) {
    const verdicts = matches.map(() => h("div.verdict", {}, badge("plain", "Checking", "busy")));
    const turn = (label, to) =>
      button(label, () => load(to), { class: "small", "aria-disabled": String(to < 1 || to > pages) });
    const none =
      Object.values(filters).some(Boolean) || total ? "No match fits." : "No match has been played here yet.";
    fill(
      tools,
      total > 0 &&
        exportButtons(
          filters,
          matches.some((match) => gameNamed(match.bot.game)?.standards.includes("pgn")),
        ),
    );
    fill(
      results,
      matches.length
        ? h(
            "ul.card.rows",
            {},
            matches.map((match, index) => row(match, verdicts[index])),
          )
        : h("p.card.empty", {}, none),
      h(
        "div.row.pager",
        {},
        h(
          "p.quiet",
          { role: "status" },
          counted(total, "match", "matches"),
          pages > 1 && ` · page ${page} of ${pages}`,
        ),
        pages > 1 && [turn("Newer", page - 1), turn("Older", page + 1)],
      ),
    );
    judgeEach(matches, verdicts, signal);
  }

  await load(Number(query.get("page")) || 1);
  const lead =
    "Each match is rebuilt from the ledger, and each of the bot's claims is searched again on this computer.";
  mount("Audit", heading("Audit", "Matches", tools), h("p.quiet.intro", {}, lead), form, results);
}
