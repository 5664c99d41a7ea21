// What the official scorer reads off its browser page: a formula's MathML, its glyphs, and each glyph's neighbours.
// KaTeX's fonts do not load in that page, so letters are as wide as those of the browser's default font, Times.

const PIXELS = 24 * 1.21; // in an em
const TOLERANCE = 5; // pixels off a straight line
const ASCENT = 0.891, DESCENT = 0.216; // of Times, in em

const styleOf = ({ bold, italic }) => (bold ? (italic ? "boldItalic" : "bold") : italic ? "italic" : "regular");
const STYLES = Object.fromEntries(Object.entries(WIDTHS.styles).map(([style, { widths, kerning }]) => {
  const byText = (table) => Object.entries(table).flatMap(([width, texts]) => [...texts].map((text) => [text, +width]));
  return [style, new Map([...byText(widths), ...byText(kerning)])];
}));

// The browser counts in 64ths of a pixel. That decides which of two glyphs in line is the nearer.
const STEPS = 64 * PIXELS;
const TIMES = {
  round: (length) => Math.trunc(length * STEPS * (1 + 1e-9)) / STEPS,
  width({ text }, font, size) {
    const own = STYLES[styleOf(font)];
    let width = 0, previous;
    for (const character of text) {
      width += own.get(character) ?? STYLES.regular.get(character) ?? WIDTHS.missing;
      if (previous) width += own.get(previous + character) ?? 0;
      previous = character;
    }
    const fontSize = Math.floor(size * PIXELS * 100 + 1e-6) / 100; // cut to hundredths, and then to 64ths
    return Math.ceil((width / WIDTHS.em) * Math.floor(fontSize * 64)) / STEPS;
  },
};

const isBare = (node) => node instanceof SymbolNode && !(node.italic > 0) && !node.classes.length && !node.style.color;

// A character with no style of its own gets no span. Where all in a span are such, they are one run. Where only some
// are, as in `log`, whose `g` has a margin, the span is no leaf, and the scorer does not see them.
function findLeaves(node) {
  if (!node.children) return;
  const bare = node.children.filter(isBare);
  if (bare.length === node.children.length && bare.length) {
    node.children = [new SymbolNode("")];
    node.children[0].text = bare.map((child) => child.text).join("");
  } else {
    for (const child of bare) child.unseen = true;
    node.children.forEach(findLeaves);
  }
}

// In pixels. A span's box is as high as its font, whatever it holds, or as a line if it is a row of a stack.
function centreAboveBaseline(size, block) {
  const ascent = Math.round(ASCENT * size * PIXELS), descent = Math.round(DESCENT * size * PIXELS);
  const line = TIMES.round(LINE_HEIGHT * size) * PIXELS;
  return block ? ascent + Math.floor((line - ascent - descent) / 2) - line / 2 : (ascent - descent) / 2;
}

function glyphsOf(tree) {
  const glyphs = [], snap = (pixels) => Math.round(pixels * 4096) / 4096;
  findLeaves(linesOf(tree));
  for (const { node, x, y, width, size, block, padding, drawn } of layOut(linesOf(tree), TIMES)) {
    if (drawn || node.unseen) continue;
    const characters = [...node.text.trim()].filter((character) => character !== "\u200b");
    const centre = snap(y * PIXELS - centreAboveBaseline(size, block));
    characters.forEach((character, at) => {
      const middle = x - padding + ((padding + width) * (at + 0.5)) / characters.length;
      glyphs.push({ character, x: snap(middle * PIXELS), y: centre });
    });
  }
  return glyphs;
}

// For each glyph, the nearest in one direction of those in line with it, or -1. Of two as near, it is the earlier.
function neighbours(glyphs, along, across, sign) {
  const lanes = new Map(), laneOf = (glyph) => Math.floor(glyph[across] / TOLERANCE);
  const ahead = (at) => sign * glyphs[at][along];
  const nearest = glyphs.map(() => -1);
  // Farthest first, so each lane's last entries are the nearest to the glyph at hand.
  for (const at of [...glyphs.keys()].sort((a, b) => ahead(b) - ahead(a) || b - a)) {
    const lane = laneOf(glyphs[at]), offset = (other) => Math.abs(glyphs[other][across] - glyphs[at][across]);
    const inLine = (other) => ahead(other) > ahead(at) && offset(other) <= TOLERANCE;
    for (const near of [lane - 1, lane, lane + 1]) {
      const found = lanes.get(near)?.findLast(inLine), best = nearest[at];
      if (found !== undefined && (best < 0 || (ahead(found) - ahead(best) || found - best) < 0)) nearest[at] = found;
    }
    if (!lanes.has(lane)) lanes.set(lane, []);
    lanes.get(lane).push(at);
  }
  return nearest;
}

function renderingOf(source) {
  const tree = katex.__renderToDomTree(source, { displayMode: true, strict: false });
  const math = tree.children[0].children[0].children[0];
  const glyphs = glyphsOf(tree);
  return {
    mathml: math.children[0].children[0].toMarkup().replace(/\s/g, ""),
    glyphs: glyphs.map((glyph) => glyph.character).join("").toWellFormed(),
    neighbours: [["y", "x", -1], ["y", "x", 1], ["x", "y", -1], ["x", "y", 1]].map((way) => neighbours(glyphs, ...way)),
  };
}
