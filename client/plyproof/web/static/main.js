import { loadSite } from "./api.js";
import { fill } from "./dom.js";
import { auditPage } from "./pages/audit.js";
import { auditsPage } from "./pages/audits.js";
import { disputePage } from "./pages/dispute.js";
import { lobbyPage } from "./pages/lobby.js";
import { emptyTablePage, matchPage } from "./pages/match.js";
import { drawShell } from "./parts/shell.js";
import { failure } from "./parts/widgets.js";
import { start } from "./router.js";
import { resumePending } from "./signing.js";
import { findWallets } from "./wallet.js";

function noPage() {
  throw new Error("There is no page at this address.");
}

try {
  await loadSite();
  findWallets();
  drawShell();
  resumePending();
  await start([
    [/^\/$/, "play", lobbyPage],
    [/^\/play\/(\d+)$/, "play", emptyTablePage],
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
