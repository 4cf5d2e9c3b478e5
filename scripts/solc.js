#!/usr/bin/env node
// Gives npm's solc the command line of the native one, for py-solc-x, Brownie, Forge and Slither.
// The bundled `solcjs` command will not do: it prints a stray line and fails on large input.
const crypto = require("node:crypto");
const fs = require("node:fs");
const path = require("node:path");

const manifest = require.resolve("solc/package.json");
// The compiler takes seconds, and always answers the same input alike. `npm ci` empties this folder.
const CACHE = path.join(path.dirname(manifest), `.answers-${require(manifest).version}`);
const MOST_ANSWERS = 100;

/**
 * Returns the kept answer to a question, or else computes one and keeps it.
 * @param {string} question
 * @param {() => {text: string, lasting: boolean}} compute
 * @returns {string}
 */
function cached(question, compute) {
  const file = path.join(CACHE, crypto.createHash("sha256").update(question).digest("hex"));
  try {
    return fs.readFileSync(file, "utf8");
  } catch (error) {
    if (error.code !== "ENOENT") throw error;
  }
  const { text, lasting } = compute();
  if (lasting) {
    fs.mkdirSync(CACHE, { recursive: true });
    const kept = fs.readdirSync(CACHE).filter((name) => !name.includes("."));
    // Mutation testing asks thousands of questions, each once.
    if (kept.length >= MOST_ANSWERS)
      for (const name of kept) fs.rmSync(path.join(CACHE, name), { force: true });
    // Several tools may ask at once, and none must read half an answer.
    fs.writeFileSync(`${file}.${process.pid}`, text);
    fs.renameSync(`${file}.${process.pid}`, file);
  }
  return text;
}

/**
 * Compiles standard JSON. An answer that took a file from the disk does not last, since the file may change.
 * @param {string} input
 * @returns {{text: string, lasting: boolean}}
 */
function compile(input) {
  let lasting = true;
  const read = (file) => {
    lasting = false;
    return fs.existsSync(file) ? { contents: fs.readFileSync(file, "utf8") } : { error: "File not found" };
  };
  const text = require("solc").compile(input, { import: read });
  return { text, lasting };
}

if (process.argv.includes("--version")) {
  const version = cached("--version", () => ({ text: require("solc").version(), lasting: true }));
  const release = version.replace(/\.Emscripten.*/, "");
  console.log(`solc, the solidity compiler commandline interface\nVersion: ${release}.Linux.g++`);
} else if (process.argv.includes("--standard-json")) {
  const chunks = [];
  process.stdin.on("data", (chunk) => chunks.push(chunk));
  process.stdin.on("end", () => {
    const input = Buffer.concat(chunks).toString();
    process.stdout.write(cached(input, () => compile(input)));
  });
} else {
  console.error("Only --version and --standard-json are supported.");
  process.exitCode = 2;
}
