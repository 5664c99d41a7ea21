// Writes what KaTeX renders as one line of symbols. What counts as the same equation is decided in equations.py.

// Set from Python: the characters that stand for structure.
let SIGNS;

const UNKNOWN_COLOUR = "#123456";
const EDGE = "\0"; // of a fraction or a root; it matters only between digits, where 2½ is not 21/2
const NOT_TEXT = /[\p{Cc}\p{Co}\p{Cs}]/gu; // `\char` can write any character, our marks among them
const ACCENTS = {
  "^": "\u0302", "ˆ": "\u0302", "~": "\u0303", "˜": "\u0303", "ˉ": "\u0304", "¯": "\u0304", "‾": "\u0304",
  "˘": "\u0306", "˙": "\u0307", "¨": "\u0308", "˚": "\u030a", "ˇ": "\u030c", "ˊ": "\u0301", "ˋ": "\u0300",
  "→": "\u20d7", "\u20d7": "\u20d7",
};
const MACROS = {
  "\\pmb": "\\boldsymbol", "\\mathds": "\\mathbb", "\\mathbbm": "\\mathbb", "\\mbox": "\\text",
  "\\centerdot": "\\cdot", "\\nthroot": "\\sqrt[#2]{#1}", "\\withover": "\\overset{#2}{#1}",
  "\\euro": "€", "\\texteuro": "€", "\\permil": "‰", "\\textperthousand": "‰", "\\celsius": "°C", "\\textcelsius": "°C",
  "\\textmu": "μ", "\\upmu": "μ", "\\micro": "μ", "\\ohm": "Ω", "\\texttrademark": "™", "\\textpm": "±", "\\diameter": "⌀",
  "\\textdegree": "°", "\\texttimes": "×", "\\textminus": "-", "\\textendash": "-", "\\textemdash": "-", "\\textbullet": "∙",
  "\\textless": "<", "\\textgreater": ">", "\\textasciitilde": "∼", "\\textdagger": "†", "\\textsection": "§",
  "\\textsuperscript": "{}^{\\text{#1}}", "\\textsubscript": "{}_{\\text{#1}}", "\\nicefrac": "\\frac", "\\sfrac": "\\frac",
  "\\num": "{#1}", "\\si": "\\,\\mathrm{#1}", "\\unit": "\\si", "\\SI": "{#1}\\si{#2}", "\\qty": "\\SI",
  "\\label": dropArgument, "\\textcircled": circled,
};
// An output may not define macros: they could expand without end.
const IGNORED = "def gdef edef xdef let futurelet global long newcommand renewcommand providecommand " +
  "message errmessage show nonumber notag";
for (const name of IGNORED.split(" ")) MACROS["\\" + name] = "";
// KaTeX's MathML loses the font of these letters.
for (const [font, letters] of [["mathbb", "ℂℍℕℙℚℝℤ"], ["mathcal", "ℬℰℱℋℐℒℳℛ"], ["mathfrak", "ℭℌℨ"]]) {
  for (const letter of letters) MACROS[letter] = `{\\${font} ${letter.normalize("NFKC")}}`;
}

function dropArgument(context) {
  if (context.future().text === "*") context.popToken();
  context.consumeArgs(1);
  return "";
}

// To Unicode, ① is a form of 1, but © is none of c.
function circled(context) {
  const inner = context.consumeArgs(1)[0].map((token) => token.text).reverse().join(" ");
  return { c: "\\char169 ", C: "\\char169 ", R: "\\char174 " }[inner.trim()] ?? `{${inner}}`;
}

const mark = (kind, text) => (text ? SIGNS.open[kind] + text + SIGNS.close[kind] : "");

// One symbol, number or bracketed group, with its scripts, needs no brackets as a numerator or under a root.
function grouped(text) {
  const { open, close } = SIGNS;
  let depth = 0, outer = "";
  for (const sign of text) {
    if (sign === ")" || sign === close.sup || sign === close.sub) depth--;
    else if (sign === open.sup || sign === open.sub) depth++;
    else {
      if (depth === 0) outer += sign;
      if (sign === "(") depth++;
    }
  }
  return /^(?:[\d.]+|.?)[\p{M}′°]*$/u.test(outer.replace(/[\p{C}\u2009]/gu, "")) ? text : `(${text})`;
}

// `\bar{ab}` does not cover its letters as `\overline{ab}` does. Its accent is written twice, to tell them apart.
const isTooNarrow = (node, base) =>
  node.attributes.accent === "true" && node.children[1].attributes.stretchy !== "true" && grouped(base) !== base;

// One letter and its index. An accent over both is the letter's, whereas the mean of x² is not the square of the mean.
const indexed = (text) => {
  const [letter, ...rest] = text.split(SIGNS.open.sub);
  return /^\p{L}\p{M}*$/u.test(letter) && rest.length === 1 && rest[0].endsWith(SIGNS.close.sub);
};

// In `\textbf{a b}` the space is a node of its own, like the `\ ` of math, which does not count.
const isSpaceInText = (nodes, at) =>
  nodes[at].children?.[0]?.text === "\u00a0" && nodes[at - 1]?.type === "mtext" && nodes[at + 1]?.type === "mtext" &&
  Boolean(nodes[at + 1].attributes.mathvariant);

const below = (text) => mark("sub", text.replaceAll(SIGNS.thin, ""));

// Primes and degrees are written on the line, as plain text writes them.
function above(spaced) {
  const text = spaced.replaceAll(SIGNS.thin, "");
  const primes = /^[′″']*/.exec(text)[0], rest = text.slice(primes.length);
  return primes + (rest === "∘" ? "°" : mark("sup", rest));
}

function flatten(node, font) {
  if (node.text !== undefined) {
    const text = node.text.replace(NOT_TEXT, "");
    return font ? text.replace(/[\p{L}\p{N}]/gu, "$&" + font) : text;
  }
  if (node.width !== undefined) return node.width >= 1 ? SIGNS.gap : node.width > 0 ? SIGNS.thin : "";
  const attributes = node.attributes || {};
  if (attributes.mathcolor === UNKNOWN_COLOUR) return SIGNS.unknown;
  if (attributes.mathvariant) font = SIGNS.fonts[attributes.mathvariant.replace("-italic", "")] || "";
  if (node.type === "annotation" || node.type === "mphantom") return "";
  if (node.type === "mspace") return attributes.linebreak ? SIGNS.row : flatten({ width: parseFloat(attributes.width) });
  const parts = node.children.map((child, at, all) => (isSpaceInText(all, at) ? SIGNS.gap : flatten(child, font)));
  const [base, first, second] = parts;
  switch (node.type) {
    case "mfrac":
      if (attributes.linethickness === "0px") return base + SIGNS.row + first;
      return EDGE + grouped(base) + "/" + grouped(first) + EDGE;
    case "msqrt": return "√" + grouped(parts.join("")) + EDGE;
    case "mroot": return (first === "2" ? "" : above(first)) + "√" + grouped(base);
    case "mover":
      if (ACCENTS[first] && indexed(base)) return base.replace(SIGNS.open.sub, ACCENTS[first] + SIGNS.open.sub);
      if (ACCENTS[first]) return grouped(base) + ACCENTS[first] + (isTooNarrow(node, base) ? ACCENTS[first] : "");
    // falls through
    case "msup": return base + above(first);
    case "munder":
      if (attributes.accentunder === "true") return mark("underline", base);
    // falls through
    case "msub": return base + below(first);
    case "munderover":
    case "msubsup": return base + below(first) + above(second);
    case "mtable": return parts.filter((row) => row.replaceAll(SIGNS.cell, "").replaceAll(SIGNS.thin, "")).join(SIGNS.row);
    case "mtr": return parts.join(SIGNS.cell);
    case "mtext": {
      const words = parts.join("").replace(/^\s$/, SIGNS.thin).replace(/[^\S\u2009]+/g, SIGNS.gap);
      return attributes.mathvariant === "italic" ? mark("italic", words) : words;
    }
    case "mi": return parts.join("").replace(/\s/g, SIGNS.thin);
    case "mo": return attributes.fence === "true" ? { "<": "⟨", ">": "⟩" }[base] || parts.join("") : parts.join("");
    default: return parts.join("");
  }
}

// Between digits, a thin space counts only as a thousands mark.
const withoutEdges = (line) => line
  .replace(/\u2009+/g, SIGNS.thin).replace(/(?<=\d)\u2009?\0[\0\u2009]*(?=\d)/g, SIGNS.cell).replaceAll(EDGE, "")
  .replace(/^\u2009|\u2009$|(?<=[\d.,])\u2009(?=[.,]|\d(?!\d\d(?!\d)))/g, "");

// A line for each source, or null for what KaTeX cannot parse.
function render(sources, signs) {
  SIGNS = signs;
  return sources.map((source) => {
    const options = {
      output: "mathml", displayMode: true, strict: false, throwOnError: false, errorColor: UNKNOWN_COLOUR,
      macros: MACROS, maxExpand: 1000 + source.length,
    };
    try {
      const tree = katex.__renderToDomTree(source, options);
      return tree.classes.includes("katex-error") ? null : withoutEdges(flatten(tree, ""));
    } catch {
      return null; // nested past the stack
    }
  });
}
