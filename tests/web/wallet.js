// Wallets for tests. They hand each request to the test, and announce themselves by EIP-6963.
/* exported installWallet */
function installWallet(names) {
  const listeners = {};
  const providerNamed = (name) => ({
    on: (event, listener) => (listeners[event] = listener),
    async request({ method, params = [] }) {
      let answer = await window.askWallet(name, method, params);
      if (answer.prompt) answer = await new Promise((resolve) => (window.answerPrompt = resolve));
      if (answer.error) throw answer.error;
      return answer.result;
    },
  });
  window.walletSays = (event, value) => listeners[event](value);
  if (!names.length) window.ethereum = providerNamed("");
  const providers = names.map(providerNamed);
  addEventListener("eip6963:requestProvider", () => {
    names.forEach((name, index) => {
      const icon = "data:image/svg+xml,<svg xmlns='http://www.w3.org/2000/svg'/>";
      const detail = { info: { uuid: name, rdns: name, name, icon }, provider: providers[index] };
      dispatchEvent(new CustomEvent("eip6963:announceProvider", { detail }));
    });
  });
}
