// A transaction, from the wish to the block. The server signs on the embedded chain, and a wallet elsewhere.

import { get, post, site } from "./api.js";
import { capital, pause } from "./dom.js";
import { ask } from "./parts/dialog.js";
import { clearNotice, notify } from "./parts/notice.js";
import { transactionLink } from "./parts/widgets.js";
import { navigate, show } from "./router.js";
import { recall, remember } from "./storage.js";
import { REFUSED, connect, onWrongChain, switchChain, wallet } from "./wallet.js";

const PATIENCE = 90_000;
let underWay = false;

export const pollInterval = () => (site.local ? 500 : 3000);
const pendingKey = () => `pending ${site.chain_id} ${site.arena}`;

/** Tell the visitor why something did not happen. */
export function complain(error) {
  if (error.name === "AbortError") return;
  if (error.code === REFUSED) notify("warn", "Refused in the wallet", "Nothing was sent.");
  else notify("bad", "That did not go through", String(error.message));
}

/**
 * Resolves to null if nothing landed, after saying why. With `opens`, the kind of page that the transaction
 * makes, the result's `created` is that page's number.
 */
export async function transact(path, body, opens = null) {
  // The notice of the one that is under way says why nothing more is sent.
  if (underWay) return null;
  underWay = !site.embedded;
  try {
    clearNotice();
    if (site.embedded) {
      const done = await post(path, body);
      return opens && done.tx ? await get(`/transactions/${done.tx}`) : done;
    }
    return (await walletIsReady()) ? await signAndWait(path, body, opens) : null;
  } catch (error) {
    complain(error);
    return null;
  } finally {
    underWay = false;
  }
}

async function walletIsReady() {
  if (!wallet.account && !(await connect())) return false;
  if (!onWrongChain()) return true;
  const text = `Your wallet is on chain ${wallet.chainId}, and this arena is on chain ${site.chain_id}.`;
  if (await ask("Wrong chain", text, [{ label: "Switch chain", value: true }])) await switchChain();
  return !onWrongChain();
}

async function signAndWait(path, body, opens) {
  const prepared = await post(path, { ...body, account: wallet.account });
  if (!prepared.sign) return prepared;
  notify("busy", "Confirm in your wallet", `${capital(prepared.what)}.`);
  const tx = await wallet.provider.request({ method: "eth_sendTransaction", params: [prepared.sign] });
  const pending = { tx, what: prepared.what, opens };
  remember(pendingKey(), JSON.stringify(pending));
  return follow(pending);
}

async function follow({ tx, what }) {
  let stopped = false;
  const stop = { label: "Stop waiting", action: () => (stopped = true) };
  notify("busy", "Pending", [`${capital(what)} is waiting for a block. `, transactionLink(tx)], stop);
  let seen = Date.now();
  let status = {};
  while (!stopped && Date.now() - seen < PATIENCE) {
    // Trouble with the node says nothing about the transaction.
    status = await get(`/transactions/${tx}`).catch(() => ({ state: "pending" }));
    if (status.block !== undefined) break;
    if (status.state === "pending") seen = Date.now();
    await pause(pollInterval());
  }
  remember(pendingKey(), null);
  if (status.state === "mined" || stopped) {
    clearNotice();
  } else if (status.state === "failed") {
    notify("bad", "The transaction failed", ["It was mined and changed nothing. ", transactionLink(tx)]);
  } else {
    notify("warn", "The node does not know the transaction", "It was replaced or dropped: see your wallet.");
  }
  return status.state === "mined" ? status : null;
}

/** Go on waiting for a transaction that was pending when the page was closed. */
export async function resumePending() {
  const pending = JSON.parse(recall(pendingKey()));
  if (!pending) return;
  underWay = true;
  const status = await follow(pending);
  underWay = false;
  if (status?.created && pending.opens) navigate(`/${pending.opens}/${status.created}`);
  else show();
}
