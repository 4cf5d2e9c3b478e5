// The tree that a search visited, as nested lists that the style sheet joins up.

import { counted, h } from "../dom.js";

function caption(node) {
  if (node.kind === "pruned") return "pruned";
  if (node.kind === "omitted") return "searched, not drawn";
  const hidden = node.kind === "inner" && !node.children.length && node.nodes > 1;
  return [node.kind === "inner" && node.window, hidden && counted(node.nodes, "node"), node.again && "again"]
    .filter(Boolean)
    .join(" · ");
}

function branch(node) {
  const drawn = node.score !== null;
  return h(
    "li",
    { class: [node.kind, node.principal && "principal"] },
    h(
      "div.node",
      {},
      drawn &&
        h(
          "span.side",
          { role: "img", "aria-label": `${node.side} to move` },
          node.side === "MAX" ? "▲" : "▼",
        ),
      h("strong", {}, node.move || "Start"),
      drawn && h("span.label", {}, node.bound === "exact" && "= ", node.label),
      h("span.caption", {}, caption(node)),
      node.principal && h("span.unseen", {}, "on the best line"),
    ),
    node.children.length > 0 && h("ul", {}, node.children.map(branch)),
  );
}

export function drawTree(tree, bot) {
  const other = tree.depth !== bot.depth || bot.extension > 0;
  const attributes = { tabindex: 0, role: "group", "aria-label": "The search tree" };
  return [
    other &&
      h("p.quiet", {}, `The bot searches to ${bot.search}, so its choice may differ from this tree's.`),
    h("div.scroller", attributes, h("ul.tree", {}, branch(tree.root))),
    h(
      "p.quiet.fine",
      {},
      `${counted(tree.nodes, "node")} visited at depth ${tree.depth}. The heavy line is best play, and dashed `,
      `branches were pruned. ▲ is MAX to move and ▼ is MIN. ${tree.legend}`,
    ),
  ];
}
