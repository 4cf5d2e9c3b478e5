// A wallet for tests. It hands each request to the test, and announces itself by EIP-6963.
/* exported installWallet */
function installWallet(names) {
  const listeners = {};
  const provider = {
    on: (event, listener) => (listeners[event] = listener),
    async request({ method, params = [] }) {
      const { result, error } = await window.askWallet(method, params);
      if (error) throw error;
      return result;
    },
  };
  window.walletSays = (event, value) => listeners[event](value);
  if (!names.length) window.ethereum = provider;
  addEventListener("eip6963:requestProvider", () => {
    for (const name of names) {
      const icon = "data:image/svg+xml,<svg xmlns='http://www.w3.org/2000/svg'/>";
      const detail = { info: { uuid: name, rdns: name, name, icon }, provider };
      dispatchEvent(new CustomEvent("eip6963:announceProvider", { detail }));
    }
  });
}
