// Each visible glyph's box, with the metrics of TeX's fonts, which KaTeX carries.

const UNKNOWN_COLOUR = "#123456";
const FONT_COMMANDS = {
  Math: "mathnormal", AMS: "mathbb", Caligraphic: "mathcal", Script: "mathscr", Fraktur: "mathfrak",
  Typewriter: "mathtt", SansSerif: "mathsf",
};
// The pieces that a tall delimiter is stacked from, and the names of KaTeX's drawings, by the sign that they make.
const SIGNS = {
  "{": "⎧ ⎨ ⎩", "}": "⎫ ⎬ ⎭", "(": "lparen", ")": "rparen", "[": "lbrack", "]": "rbrack", "∣": "vert",
  "∥": "doublevert", "⌊": "lfloor", "⌋": "rfloor", "⌈": "lceil", "⌉": "rceil",
};
const SIGN_OF = new Map(Object.entries(SIGNS).flatMap(([sign, names]) => names.split(" ").map((name) => [name, sign])));
const measured = new Map();

function firstOf(node, wanted) {
  if (wanted(node)) return node;
  for (const child of node.children ?? []) {
    const found = firstOf(child, wanted);
    if (found) return found;
  }
}

// KaTeX joins neighbouring characters into one run and keeps the first one's width, so each is measured alone.
function metricsOf(character, { family, bold, italic }) {
  const inMain = bold ? "mathbf" : italic ? "mathit" : "mathrm";
  const command = family === "Math" && bold ? "boldsymbol" : FONT_COMMANDS[family] ?? inMain;
  const source = `\\${command}{\\char${character.codePointAt(0)}}`;
  if (!measured.has(source)) {
    const tree = katex.__renderToHTMLTree(source, { strict: false });
    measured.set(source, firstOf(tree, (node) => node instanceof SymbolNode));
  }
  return measured.get(source);
}

// A character that TeX's fonts lack, such as a Chinese one, is a full square.
const advance = (metrics) => metrics.width || (metrics.height ? 0 : 1);
const charactersOf = (node, font) =>
  [...node.text].map((character) => [character, character === node.text ? node : metricsOf(character, font)]);
const TEX = {
  width: (node, font, size) => charactersOf(node, font).reduce((sum, [, metrics]) => sum + advance(metrics), 0) * size,
  round: (length) => length,
};

function nameOfDrawing(node) {
  const path = firstOf(node, (inner) => inner.pathName)?.pathName.replace(/\d$/, "");
  if (path) return SIGN_OF.get(path) ?? (path.startsWith("sqrt") ? "sqrt" : path);
  return node.classes.find((name) => RULES.has(name))?.replace("-line", "") ?? "enclosure";
}

// Empties what stands for an unknown command, and makes a tall delimiter that is stacked from pieces one character.
function simplify(node) {
  if (node.style?.color === UNKNOWN_COLOUR) Object.assign(node, { children: [], text: "" });
  else if (node.classes?.includes("mult")) {
    const piece = firstOf(node, (inner) => inner instanceof SymbolNode && inner.text !== "\u200b");
    if (!piece) return;
    node.children = [new SymbolNode(SIGN_OF.get(piece.text) ?? piece.text, node.height, node.depth, 0, 0, piece.width)];
  } else node.children?.forEach(simplify);
}

function boxesOf(source) {
  const options = { displayMode: true, strict: false, throwOnError: false, errorColor: UNKNOWN_COLOUR };
  const tree = katex.__renderToHTMLTree(source, options);
  if (tree.hasClass("katex-error")) return null;
  simplify(tree);
  const boxes = [];
  for (let { node, x, y, width, size, font, colour, drawn } of layOut(linesOf(tree), TEX)) {
    if (colour === "transparent") continue;
    if (drawn) {
      boxes.push([nameOfDrawing(node), x, y - (em(node.style.height) || node.height) * size, x + width, y]);
      continue;
    }
    for (const [character, metrics] of charactersOf(node, font)) {
      const right = x + advance(metrics) * size, top = y - metrics.height * size, bottom = y + metrics.depth * size;
      if (/[^\s\u200b]/.test(character)) boxes.push([character, x, top, right, bottom]);
      x = right;
    }
  }
  return boxes;
}
