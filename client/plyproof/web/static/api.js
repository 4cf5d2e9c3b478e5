// The server's API, and what it says of the chain.

export const site = {};

export async function loadSite() {
  Object.assign(site, await get("/site"));
}

/** One for each family: `site.games` also has their other versions. */
export const listedGames = () => site.games.filter((game) => game.listed);
export const gameNamed = (name) => site.games.find((game) => game.name === name);

/** A path with those of the parameters that have a value. A list repeats its name. */
export function address(path, parameters = {}) {
  const pairs = Object.entries(parameters).flatMap(([name, values]) =>
    [values].flat().map((it) => [name, it]),
  );
  const query = new URLSearchParams(pairs.filter(([, value]) => value || value === 0));
  return query.size ? `${path}?${query}` : path;
}

export async function request(path, options) {
  let response;
  try {
    response = await fetch(`/api${path}`, options);
  } catch (error) {
    if (error.name === "AbortError") throw error;
    throw Object.assign(new Error("The site does not answer."), { offline: true });
  }
  if (response.ok) return response;
  const body = await response.json().catch(() => ({}));
  const { status } = response;
  // With no sentence, it is a proxy that answers for a site which does not.
  const offline = !body.error && status > 500;
  throw Object.assign(new Error(body.error ?? `The site answered with HTTP ${status}.`), { status, offline });
}

export async function get(path, parameters, signal) {
  return (await request(address(path, parameters), { signal })).json();
}

export async function post(path, body, signal) {
  const headers = { "Content-Type": "application/json" };
  return (await request(path, { method: "POST", headers, body: JSON.stringify(body), signal })).json();
}
