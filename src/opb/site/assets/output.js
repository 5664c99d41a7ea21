// Showing a parser's output, which is untrusted. It is parsed where nothing runs or loads, and then built anew from
// a list of harmless elements, so none of its own nodes and none of its addresses ever reach this page.
"use strict";

const words = (text) => new Set(text.split(/\s+/));
const KEPT = words(`p div span br hr h1 h2 h3 h4 h5 h6 blockquote pre code ul ol li dl dt dd figure figcaption
  table caption thead tbody tfoot tr td th b strong i em u s del ins sub sup small`);
const KEPT_MATH = words(`math mrow mi mn mo mtext mspace mfrac msqrt mroot msub msup msubsup munder mover munderover
  mtable mtr mtd mstyle semantics`);
const DROPPED = words("script style template title noscript iframe object embed svg annotation annotation-xml");
const BLOCKS = words("section article header footer aside main nav form address");
const DIRECTED = words("p h1 h2 h3 h4 h5 h6 blockquote ul ol li dt dd figcaption table caption td th");
const NUMBERS = ["colspan", "rowspan", "start", "value"];
const MATHML = "http://www.w3.org/1998/Math/MathML";
const MAX_EQUATIONS = 2000;
// Display math, inline math, and dollars that are no prices.
const MATH =
  /\$\$([^$]{1,5000})\$\$|\\\[([^]{1,5000}?)\\\]|\\\(([^]{1,2000}?)\\\)|\$(?!\s)([^$\n]{1,2000})(?<!\s)\$(?!\d)/g;

const TAG = /(<\/?[a-zA-Z][^<>]*>)/;
const UNSEEN = /[\s*_#|`~\\<>]/g; // what Markdown may add or take away
const RULE_OR_MARKER = /\n[ |:-]{3,}(?=\n)|\n *(?:[-+]|\d{1,4}[.)])(?=\s)/g; // in Markdown, and not in what it renders to
const CONTEXT = 300; // characters on each side of a place, to tell it from other copies of its text
const ourMarks = new WeakSet(); // as opposed to an output's own <mark>

const loadKatex = () => load("katex.min").then(() => load("mhchem.min"));

/** `markUp` may add marks to the parsed output, before it is rebuilt. */
async function rendered(html, markUp = () => {}) {
  if (/\$|\\[([]|<math/.test(html)) await loadKatex();
  const inert = document.createElement("template");
  inert.innerHTML = html;
  try {
    markUp(inert.content);
    return rebuild(inert.content, { equations: MAX_EQUATIONS });
  } catch {
    return note("This output cannot be rendered; see its source.");
  }
}

function rebuild(node, budget) {
  const tag = node.localName;
  if (node.nodeType === Node.TEXT_NODE) {
    const literal = node.parentElement?.closest("code, pre, math");
    return literal ? node.data : withEquations(node.data, budget);
  }
  if (DROPPED.has(tag)) return null;
  if (tag === "img") return el("span", { class: "image" }, `image${node.alt ? `: ${node.alt}` : ""}`);
  if (tag === "input") return ["checkbox", "radio"].includes(node.type) ? (node.checked ? "☒" : "☐") : node.value;
  if (tag === "math" && !node.children.length)
    return equation(node.textContent, node.matches("[display=block]"), budget);
  const children = [...node.childNodes].map((child) => rebuild(child, budget));
  if (ourMarks.has(node)) return el("mark", {}, children);
  if (KEPT_MATH.has(tag)) return fill(document.createElementNS(MATHML, tag), {}, children);
  if (BLOCKS.has(tag)) return el("div", {}, children);
  if (!KEPT.has(tag)) return children;
  const numbers = NUMBERS.filter((name) => /^\d{1,4}$/.test(node.getAttribute(name)));
  const attributes = Object.fromEntries(numbers.map((name) => [name, node.getAttribute(name)]));
  return el(
    tag,
    { ...attributes, dir: DIRECTED.has(tag) && RIGHT_TO_LEFT.test(node.textContent) && direction(node) },
    children,
  );
}

/** That of most of its letters. */
function direction(node) {
  const letters = node.textContent.slice(0, 2000).match(/\p{L}/gu) ?? [];
  return 2 * letters.filter((letter) => RIGHT_TO_LEFT.test(letter)).length > letters.length ? "rtl" : "ltr";
}

function withEquations(text, budget) {
  const parts = [];
  let end = 0;
  for (const match of text.matchAll(MATH)) {
    const display = match[1] ?? match[2];
    parts.push(text.slice(end, match.index), equation(display ?? match[3] ?? match[4], Boolean(display), budget));
    end = match.index + match[0].length;
  }
  return [...parts, text.slice(end)];
}

/** KaTeX must have been loaded. The scorer wraps each symbol that differs in \differs. */
function equation(latex, displayMode, budget = { equations: 1 }) {
  const holder = el("span", { class: "equation", "data-latex": latex, dir: "ltr" });
  try {
    if (budget.equations-- <= 0) throw new RangeError("too many equations");
    const macros = { "\\differs": "\\textcolor{crimson}{#1}" };
    katex.render(latex, holder, { output: "mathml", displayMode, macros, trust: false, strict: false, maxSize: 20 });
    return holder;
  } catch {
    return el("code", {}, latex);
  }
}

/** An output as it was written. In right-to-left text, each stretch between two tags keeps to itself. */
function sourceOf(text) {
  if (!RIGHT_TO_LEFT.test(text)) return el("pre", {}, text);
  const line = (own) => {
    const parts = own.split(TAG);
    if (parts.length === 1) return el("div", { dir: "auto" }, own);
    return el(
      "div",
      {},
      parts.map((part, i) => (i % 2 ? part : part && el("bdi", {}, part))),
    );
  };
  return el("pre", {}, text.split(/(?<=\n)/).map(line));
}

function textNodes(root) {
  const [walker, nodes] = [document.createTreeWalker(root, NodeFilter.SHOW_TEXT), []];
  while (walker.nextNode()) nodes.push(walker.currentNode);
  return nodes;
}

function wrapInMark(node) {
  if (ourMarks.has(node.parentNode)) return;
  const mark = node.ownerDocument.createElement("mark");
  ourMarks.add(mark);
  node.replaceWith(mark);
  mark.append(node);
}

/** Marks a stretch of the text under `root`. With `wholeEquations`, one that it touches is marked as a whole. */
function markStretch(root, start, end, wholeEquations) {
  let at = 0;
  for (const node of textNodes(root)) {
    let [from, to] = [Math.max(0, start - at), Math.min(node.length, end - at)];
    at += node.length;
    if (from >= to || (wholeEquations && !node.data.trim())) continue;
    for (const { index, 0: found } of wholeEquations ? node.data.matchAll(MATH) : []) {
      if (index < to && from < index + found.length)
        [from, to] = [Math.min(from, index), Math.max(to, index + found.length)];
    }
    const math = node.parentElement?.closest("math");
    if (!math) node.splitText(to);
    wrapInMark(math ?? node.splitText(from));
  }
}

/** The characters of some source that a reader would see, whether it is HTML or Markdown. */
function visible(written, form) {
  const source = form === "markdown" ? written.replace(RULE_OR_MARKER, "\n") : written;
  const inert = document.createElement("template");
  inert.innerHTML = source.replace(new RegExp(TAG, "g"), "").replaceAll("<", "&lt;");
  return inert.content.textContent.replace(UNSEEN, "");
}

/**
 * Marks in a parsed output what the scorer's place marks in its source: of the copies of that text, the one whose
 * surroundings agree longest with the place's own.
 */
function markPlace(root, source, form, [start, end]) {
  const sought = visible(source.slice(start, end), form);
  const before = visible(source.slice(0, start).slice(-10 * CONTEXT), form).slice(-CONTEXT);
  const after = visible(source.slice(end, end + 10 * CONTEXT), form).slice(0, CONTEXT);
  const whole = textNodes(root)
    .map((node) => node.data)
    .join("");
  const [text, blanked] = [whole.replace(UNSEEN, ""), whole.replace(UNSEEN, " ")];
  let [best, bestFit] = [-1, -Infinity];
  for (let at = sought ? text.indexOf(sought) : -1; at >= 0; at = text.indexOf(sought, at + 1)) {
    let [back, on] = [0, 0];
    while (back < before.length && text[at - back - 1] === before.at(-back - 1)) back++;
    while (on < after.length && text[at + sought.length + on] === after[on]) on++;
    const fit = back + on - Math.abs(at / text.length - start / source.length); // in a tie, the nearest
    if (fit > bestFit) [best, bestFit] = [at, fit];
  }
  if (best < 0) return;
  const offsets = Array.from(blanked.matchAll(/[^ ]/g), (found) => found.index);
  markStretch(root, offsets[best], offsets[best + sought.length - 1] + 1, true);
}

/** Python counts code points, and JavaScript UTF-16 units. */
function unitsOf(text, { start, end }) {
  const points = Array.from(text.slice(0, 2 * end));
  return [start, end].map((edge) => points.slice(0, edge).join("").length);
}

/** Scrolls a pane so that its first mark is in view. */
function revealMark(pane) {
  const mark = pane.querySelector("mark")?.getBoundingClientRect();
  if (!mark) return;
  const frame = pane.getBoundingClientRect();
  pane.scrollTop += mark.top - frame.top - Math.max(8, (pane.clientHeight - mark.height) / 2.5);
  if (mark.right > frame.right || mark.left < frame.left)
    pane.scrollLeft += mark.left - frame.left - Math.max(8, (pane.clientWidth - mark.width) / 2);
}
