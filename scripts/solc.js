#!/usr/bin/env node
// Gives npm's solc the command line of the native one, for py-solc-x, Brownie, Forge and Slither.
// The bundled `solcjs` command will not do: it prints a stray line and fails on large input.
const fs = require("node:fs");
const path = require("node:path");

if (process.argv.includes("--version")) {
  // Loading the compiler takes a second, and every tool asks for the version first.
  const source = fs.readFileSync(require.resolve("solc/package.json"), "utf8");
  const cache = path.join(path.dirname(require.resolve("solc")), `.version-${JSON.parse(source).version}`);
  if (!fs.existsSync(cache))
    fs.writeFileSync(
      cache,
      require("solc")
        .version()
        .replace(/\.Emscripten.*/, ""),
    );
  console.log(
    `solc, the solidity compiler commandline interface\nVersion: ${fs.readFileSync(cache)}.Linux.g++`,
  );
} else if (process.argv.includes("--standard-json")) {
  const read = (file) =>
    fs.existsSync(file) ? { contents: fs.readFileSync(file, "utf8") } : { error: "File not found" };
  const chunks = [];
  process.stdin.on("data", (chunk) => chunks.push(chunk));
  process.stdin.on("end", () => {
    process.stdout.write(require("solc").compile(Buffer.concat(chunks).toString(), { import: read }));
  });
} else {
  console.error("Only --version and --standard-json are supported.");
  process.exitCode = 2;
}
