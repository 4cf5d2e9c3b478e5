// The server's API, and what it says of the chain.

export const site = {};

export async function loadSite() {
  Object.assign(site, await get("/site"));
}

export const gameNamed = (name) => site.games.find((game) => game.name === name);

/** A path with those of the parameters that have a value. */
export function address(path, parameters = {}) {
  const query = new URLSearchParams(Object.entries(parameters).filter(([, value]) => value || value === 0));
  return query.size ? `${path}?${query}` : path;
}

export async function request(path, options) {
  let response;
  try {
    response = await fetch(`/api${path}`, options);
  } catch (error) {
    if (error.name === "AbortError") throw error;
    throw new Error("The site does not answer. Is `plyproof web` still running?");
  }
  if (response.ok) return response;
  const body = await response.json().catch(() => ({}));
  throw new Error(body.error ?? `The site answered with HTTP ${response.status}.`);
}

export async function get(path, parameters, signal) {
  return (await request(address(path, parameters), { signal })).json();
}

export async function post(path, body) {
  const headers = { "Content-Type": "application/json" };
  return (await request(path, { method: "POST", headers, body: JSON.stringify(body) })).json();
}
