// Places KaTeX's HTML tree as a browser would under katex.css. Lengths are in em of the formula's own size, and
// y grows downwards from the first line's baseline.

const { SymbolNode, SvgNode } = katex.__domTree;

const SIZES = [0.5, 0.6, 0.7, 0.8, 0.9, 1, 1.2, 1.44, 1.728, 2.074, 2.488]; // of the classes size1 to size11
const LEFT = 0, CENTRE = 0.5, RIGHT = 1;
const ALIGN = {
  msupsub: LEFT, "svg-align": LEFT, "col-align-l": LEFT, "col-align-r": RIGHT, "col-align-c": CENTRE,
  mfrac: CENTRE, "op-limits": CENTRE, accent: CENTRE, "x-arrow": CENTRE, mover: CENTRE, munder: CENTRE,
};
const LAPS = { rlap: LEFT, clap: CENTRE, llap: RIGHT }; // boxes without width, by the part that hangs to the left
const SPACE_AROUND = {
  nulldelimiter: [0.12, 0], root: [0.27778, -0.55556], boxpad: [0.3, 0.3], anglpad: [0.03889, 0.03889],
  "x-arrow-pad": [0.5, 0.5], "cd-arrow-pad": [0.27778, 0.55556], "cancel-pad": [0.2, 0.2], "cancel-lap": [-0.2, -0.2],
};
const FONTS = {
  textbf: { bold: true }, textit: { italic: true }, mathrm: { italic: false }, textrm: { family: "Main" },
  mainrm: { family: "Main", italic: false }, mathit: { family: "Main", italic: true },
  mathbf: { family: "Main", bold: true }, mathnormal: { family: "Math", italic: true },
  boldsymbol: { family: "Math", bold: true, italic: true }, amsrm: { family: "AMS" }, mathbb: { family: "AMS" },
  textbb: { family: "AMS" }, mathcal: { family: "Caligraphic" }, mathscr: { family: "Script" },
  textscr: { family: "Script" }, mathfrak: { family: "Fraktur" }, textfrak: { family: "Fraktur" },
  mathboldfrak: { family: "Fraktur", bold: true }, textboldfrak: { family: "Fraktur", bold: true },
  mathtt: { family: "Typewriter" }, texttt: { family: "Typewriter" }, mathsf: { family: "SansSerif" },
  textsf: { family: "SansSerif" }, mathboldsf: { family: "SansSerif", bold: true },
  textboldsf: { family: "SansSerif", bold: true }, mathsfit: { family: "SansSerif", italic: true },
  mathitsf: { family: "SansSerif", italic: true }, textitsf: { family: "SansSerif", italic: true },
};
const RULES = new Set(["frac-line", "overline-line", "underline-line", "hline", "hdashline"]);
const LINE_HEIGHT = 1.2, LINE_DEPTH = 0.26; // of a line that holds nothing tall

const em = (length) => (length ? parseFloat(length) : 0);

// The pieces of a formula, in the tree's order. The ruler's `width(run, font, size)` measures a run of characters, and
// its `round(length)` gives the nearest length that it can mark.
// A piece is {node, x, y, width, size, font, colour}, with y its baseline. Its node is a run of characters, or else a
// span that draws a rule or an SVG, and then `drawn` is set. A run also has the `padding` to its left, and `block` if
// it is a whole row of a stack.
function layOut(tree, ruler) {
  const { round } = ruler;
  const pieces = [];
  const shift = (from, to, dx) => {
    for (let at = from; at < to; at++) pieces[at].x += dx;
  };

  // Each of these three places a node with its left edge at x, and returns its right edge.
  function placeAll(nodes, x, y, inherited) {
    for (const node of nodes) x = place(node, x, y, inherited, false);
    return x;
  }

  function place(node, x, y, inherited, block) {
    if (node instanceof SvgNode) return x;
    const { classes, style } = node;
    let state = inherited, before = 0, after = 0, lap, drawn = false, fixedWidth = style.width;
    for (const name of classes) {
      if (FONTS[name]) state = { ...state, font: { ...state.font, ...FONTS[name] } };
      else if (name in ALIGN) state = { ...state, align: ALIGN[name] };
      else if (name in LAPS) lap = LAPS[name];
      else if (name in SPACE_AROUND) before += SPACE_AROUND[name][0], after += SPACE_AROUND[name][1];
      else if (name === "sizing") state = { ...state, size: state.size * resizing(classes) };
      else if (name === "vlist-t") return placeStack(node.children[0].children[0].children, x, y, state);
      else if (name === "accent-body" && !classes.includes("accent-full")) fixedWidth = "0em";
      else if (name === "stretchy" || RULES.has(name)) drawn = true;
    }
    if (style.color) state = { ...state, colour: style.color };
    const { size, font, colour } = state;
    const offset = round(em(style.left) * size), first = pieces.length;
    const padding = round(em(style.paddingLeft) * size);
    const left = x + round((before + em(style.marginLeft)) * size) + padding + offset;
    y += round((em(style.top) - em(style.verticalAlign)) * size);

    let width;
    if (node instanceof SymbolNode) {
      width = ruler.width(node, font, size);
      if (node.text) pieces.push({ node, x: left, y, width, size, font, colour, block, padding });
      if (node.italic > 0 && !style.marginRight) after += node.italic;
    } else {
      drawn ||= node.children[0] instanceof SvgNode;
      width = drawn ? 0 : placeAll(node.children, left, y, state) - left;
      if (lap !== undefined) shift(first, pieces.length, -lap * width), (width = 0);
      const isFixed = fixedWidth?.endsWith("em"); // else it is unset, or a share of the stack's
      if (isFixed) width = round(em(fixedWidth) * size);
      if (style.minWidth) width = Math.max(width, round(em(style.minWidth) * size));
      if (classes.includes("rule")) width += em(style.borderRightWidth) * size;
      if (drawn) pieces.push({ node, x: left, y, width, size, font, colour, drawn, fills: !isFixed });
      if (block) width = Math.max(width, 0);
    }
    return left - offset + width + round((after + em(style.marginRight)) * size);
  }

  // Rows one above another, as wide as the widest. Each is a strut that sets its baseline, and then its content.
  function placeStack(rows, x, y, state) {
    const placed = rows.map(({ classes, style, children: [strut, content] }) => {
      const length = (written) => round(em(written) * state.size), first = pieces.length;
      const baseline = y + length(style.top) + length(strut.style.height);
      const right = place(content, x + length(style.marginLeft), baseline, state, true);
      const align = classes.includes("svg-align") ? LEFT : state.align;
      return { first, last: pieces.length, content, align, width: right - x + length(style.marginRight) };
    });
    const width = placed.reduce((widest, row) => Math.max(widest, row.width), 0);
    for (const row of placed) {
      const piece = pieces[row.first];
      if (piece?.node === row.content && piece.fills) piece.width += width - row.width;
      else shift(row.first, row.last, round(row.align * (width - row.width)));
    }
    return x + width;
  }

  // Lines are centred on the widest, and a tag ends at its right edge.
  const state = { size: 1, align: CENTRE, font: { family: "Main", bold: false, italic: false } };
  const lines = [{ nodes: [], gap: 0 }];
  let tag;
  for (const node of tree.children) {
    if (node.hasClass("newline")) lines.push({ nodes: [], gap: em(node.style.marginTop) });
    else if (node.hasClass("tag")) tag = node;
    else lines.at(-1).nodes.push(node);
  }
  let y = 0, bottom, widest = 0;
  for (const line of lines) {
    const extent = (side, least) => line.nodes.reduce((most, node) => Math.max(most, node[side]), least);
    if (bottom !== undefined) y = bottom + line.gap + extent("height", LINE_HEIGHT - LINE_DEPTH);
    bottom = y + extent("depth", LINE_DEPTH);
    line.first = pieces.length;
    line.width = line.nodes.reduce((x, base) => place(base, x, y, state, true), 0);
    line.last = pieces.length;
    widest = Math.max(widest, line.width);
  }
  for (const line of lines) shift(line.first, line.last, round((widest - line.width) / 2));
  if (tag) {
    const first = pieces.length, width = place(tag, 0, y, state, true);
    shift(first, pieces.length, widest - width);
  }
  return pieces;
}

// `sizing reset-size6 size3` goes from the sixth size to the third.
function resizing(classes) {
  const size = (prefix) => SIZES[classes.findLast((name) => name.startsWith(prefix)).slice(prefix.length) - 1];
  return size("size") / size("reset-size");
}

// The span that holds a display formula's lines.
const linesOf = (tree) => tree.children[0].children.at(-1);

// The named function's result for each formula, or null where it throws: at a parse error, or nesting past the stack.
function forEach(name, sources) {
  return sources.map((source) => {
    try {
      return source === null ? null : globalThis[name](source);
    } catch {
      return null;
    }
  });
}
