// Which page is shown. A page gets a signal that aborts when the visitor leaves it.

import { connection } from "./connection.js";
import { fill, h } from "./dom.js";
import { closeDialogs } from "./parts/dialog.js";
import { clearNotice } from "./parts/notice.js";
import { failure, waiting } from "./parts/widgets.js";

const main = document.getElementById("main");
let routes = [];
let leaving;

export const pageSignal = () => leaving.signal;

export function navigate(url) {
  history.pushState(null, "", url);
  return show({ arrived: true });
}

/** Change the address and keep the page. */
export function readdress(url) {
  history.replaceState(null, "", url);
}

export async function show({ arrived = false } = {}) {
  leaving?.abort();
  closeDialogs();
  clearNotice();
  const { signal } = (leaving = new AbortController());
  const [pattern, section, page] = routes.find(([path]) => path.test(location.pathname));
  for (const link of document.querySelectorAll("[data-section]")) {
    link.ariaCurrent = link.dataset.section === section ? "page" : null;
  }
  const slow = setTimeout(() => signal.aborted || fill(main, waiting("Reading the ledger")), 250);

  function mount(title, ...children) {
    clearTimeout(slow);
    signal.throwIfAborted();
    document.title = `${title} · plyproof`;
    fill(main, children);
    if (!arrived) return;
    scrollTo(0, 0);
    main.focus({ preventScroll: true });
  }

  // A page that was asked for during an outage would otherwise wait for the request's own timeout.
  const mended = new AbortController();
  connection.addEventListener("back", () => show(), { signal: AbortSignal.any([signal, mended.signal]) });

  try {
    const id = location.pathname.match(pattern)[1];
    await page({ id, query: new URLSearchParams(location.search), signal, mount });
    mended.abort();
  } catch (error) {
    if (signal.aborted) return;
    if (error.status === 503) connection.addEventListener("block", () => show(), { signal });
    const title = "This page cannot be shown";
    const home = h("a.button", { href: "/" }, "Go to the lobby");
    mount(
      title,
      h("section.card.dead-end", {}, h("h1", {}, title), failure(error, !(error.status < 500) && show), home),
    );
  }
}

export function start(table) {
  routes = table;
  addEventListener("popstate", () => show({ arrived: true }));
  document.addEventListener("click", (event) => {
    const link = event.target.closest("a[href^='/']");
    if (!link || event.button || event.metaKey || event.ctrlKey || event.shiftKey || event.altKey) return;
    event.preventDefault();
    navigate(link.href);
  });
  document.querySelector(".skip").addEventListener("click", (event) => {
    event.preventDefault();
    main.focus();
  });
  return show();
}
