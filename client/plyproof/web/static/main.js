import { loadSite, site } from "./api.js";
import { listen } from "./connection.js";
import { fill } from "./dom.js";
import { auditPage } from "./pages/audit.js";
import { auditsPage } from "./pages/audits.js";
import { disputePage } from "./pages/dispute.js";
import { lobbyPage } from "./pages/lobby.js";
import { emptyTablePage, matchPage } from "./pages/match.js";
import { drawProgress } from "./parts/progress.js";
import { drawShell } from "./parts/shell.js";
import { failure } from "./parts/widgets.js";
import { loadPending } from "./pending.js";
import { start } from "./router.js";
import { openDatabase } from "./signed/database.js";
import { findWallets } from "./wallet.js";

function noPage() {
  throw new Error("There is no page at this address.");
}

const publicPages = () => import("./pages/signed.js");

async function playPage(page) {
  if (!site.public || (page.query.has("wallet") && !site.embedded)) return emptyTablePage(page);
  return (await publicPages()).unopenedPage(page);
}

const signedPage = async (page) => (site.public ? (await publicPages()).signedPage(page) : noPage());

try {
  await loadSite();
  listen();
  await Promise.all([findWallets(), openDatabase()]);
  loadPending();
  drawShell();
  drawProgress();
  await start([
    [/^\/$/, "play", lobbyPage],
    [/^\/play\/(\d+)$/, "play", playPage],
    [/^\/signed\/(0x[0-9a-f]{64})$/i, "play", signedPage],
    [/^\/match\/(\d+)$/, "play", matchPage],
    [/^\/audit$/, "audit", auditsPage],
    [/^\/audit\/(\d+)$/, "audit", auditPage],
    [/^\/dispute\/(\d+)$/, "audit", disputePage],
    [/^/, null, noPage],
  ]);
} catch (error) {
  fill(
    document.getElementById("main"),
    failure(error, () => location.reload()),
  );
}
