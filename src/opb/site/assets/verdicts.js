// What a test wants, how a system did on it and why, and the pairs that an official scorer matched.
"use strict";

const MAX_COMPARED = 4e6; // the product of two texts' lengths in words, past which they are shown unmarked
const UNSPACED = "[\\p{sc=Han}\\p{sc=Hiragana}\\p{sc=Katakana}]";
const WORD = new RegExp(`(${UNSPACED}|(?:(?!${UNSPACED})[\\p{L}\\p{N}\\p{M}])+)`, "u");

function badge(result, credit) {
  const name = { [PASS]: "pass", [FAIL]: "fail", [UNSUPPORTED]: "not tested" }[result];
  return el("span", { class: `badge ${name}` }, credit > 0 && credit < 1 ? `${percent(credit)}%` : name);
}

const badgeOf = (system, test) => badge(resultOf(system, test), creditOf(system, test));
const placeOnPage = (test) => test - INDEX.pages[INDEX.pageOf[test]].first;
const aboutTest = async (test) => (await loadTests(INDEX.pageOf[test]))[placeOnPage(test)];
const verdictOf = async (system, test) =>
  (await loadOutput(system, INDEX.pageOf[test])).verdicts[placeOnPage(test)] ?? {};

async function testAddress(state, test) {
  const scorer = labelValue(labelOf("scorer", test));
  const where = { page: INDEX.pages[INDEX.pageOf[test]].id, test: (await aboutTest(test)).id };
  return { ...state, view: "test", from: null, ...where, scorer: scorer === BOARD.scorer ? null : scorer };
}

async function wantedText(test, typeset = true) {
  const { wanted, latex } = await aboutTest(test);
  if (!latex)
    return sentence(capital(wanted?.replace(' "" ', " the marked region ") ?? labelName(labelOf("type", test))));
  await loadKatex();
  return [capital(wanted.replace(/\s*".*/s, "")), typeset && [" ", equation(latex)]];
}

/** Equations are typeset instead of quoted. With `inFull`, the nearest one stands under the wanted one. */
async function reason({ why = "", equations }, inFull) {
  if (!equations) return sentence(why);
  await loadKatex();
  const rest = sentence(why.replace(/^wanted "[^"]*", (but |and |nearest "[^"]*"([:,] )?)/, ""));
  if (!equations.found) return rest;
  if (!inFull) return ["nearest: ", equation(equations.found)];
  const isMarked = `${equations.wanted}${equations.found}`.includes("\\differs");
  return [
    isMarked ? "the marked symbols differ" : rest,
    equationRows([
      ["Wanted", equations.wanted],
      ["Nearest", equations.found],
    ]),
  ];
}

function equationRows(rows) {
  return el(
    "span",
    { class: "equations" },
    rows.map(([title, latex]) => [el("small", {}, title), equation(latex, true)]),
  );
}

async function verdictLine(system, test, { named, inFull } = {}) {
  const why = await reason(await verdictOf(system, test), inFull);
  return el("span", { class: "verdict" }, badgeOf(system, test), named && el("b", {}, system.name), why);
}

/** A row of a list: what a test wants, and how each of these systems did. */
async function testRow(test, systems, state) {
  const lines = systems.map((system) => verdictLine(system, test, { named: SYSTEMS.length > 1 }));
  const about = `${INDEX.pages[INDEX.pageOf[test]].id} · ${labelName(labelOf("type", test))}`;
  const wanted = el("span", { class: "wanted" }, await wantedText(test));
  return link(await testAddress(state, test), wanted, await Promise.all(lines), el("small", {}, about));
}

/** Every system's verdict, with those that are alike together. `verdicts` are in the order of SYSTEMS. */
async function groupedVerdicts(verdicts, name = (system) => el("b", {}, system.name)) {
  const alike = (i) => JSON.stringify([verdicts[i].result, verdicts[i].credit, verdicts[i].why, verdicts[i].equations]);
  const groups = [...Map.groupBy(SYSTEMS.keys(), alike).values()];
  groups.sort(([a], [b]) => verdicts[b].result - verdicts[a].result);
  const line = async (members) => {
    const verdict = verdicts[members[0]];
    const names = members.map((i, place) => [place > 0 && ", ", name(SYSTEMS[i])]);
    return el(
      "span",
      { class: "verdict" },
      badge(verdict.result, verdict.credit),
      names,
      " ",
      el("span", { class: "why" }, await reason(verdict)),
    );
  };
  return Promise.all(groups.map(line));
}

async function everyVerdict(test, name) {
  const own = async (system) => ({
    ...(await verdictOf(system, test)),
    result: resultOf(system, test),
    credit: creditOf(system, test),
  });
  return groupedVerdicts(await Promise.all(SYSTEMS.map(own)), name);
}

/** For each of two lists, which of its items are outside their longest common subsequence. */
function differing(a, b) {
  const flags = [a, b].map((items) => items.map(() => a.length * b.length <= MAX_COMPARED));
  if (a.length * b.length > MAX_COMPARED) return flags;
  const longest = range(0, a.length + 1).map(() => new Uint16Array(b.length + 1));
  for (let i = a.length - 1; i >= 0; i--) {
    for (let j = b.length - 1; j >= 0; j--) {
      longest[i][j] = a[i] === b[j] ? longest[i + 1][j + 1] + 1 : Math.max(longest[i + 1][j], longest[i][j + 1]);
    }
  }
  for (let [i, j] = [0, 0]; i < a.length && j < b.length;) {
    if (a[i] === b[j]) flags[0][i++] = flags[1][j++] = false;
    else if (longest[i + 1][j] >= longest[i][j + 1]) i++;
    else j++;
  }
  return flags;
}

/** Both texts, with the words that differ marked. Spaces and punctuation are not compared. */
function markedTexts(texts) {
  const pieces = texts.map((text) => text.split(WORD)); // every second one is a word
  const flags = differing(...pieces.map((own) => own.filter((_, i) => i % 2)));
  return pieces.map((own, side) =>
    own.map((piece, i) => (i % 2 && flags[side][i >> 1] ? el("mark", {}, piece) : piece)),
  );
}

/** Both elements, with those of their `parts` marked whose `content` differs. */
function markedParts(sides, parts, content) {
  const found = sides.map((side) => [...side.querySelectorAll(parts)].filter((part) => content(part).trim()));
  differing(...found.map((own) => own.map(content))).forEach((flags, side) =>
    flags.forEach((differs, i) => found[side][i].classList.toggle("differs", differs)),
  );
  return sides;
}

/** For each kind of pair, what shows its two sides. */
const PAIR_SIDES = {
  text: markedTexts,
  async latex(texts) {
    await loadKatex();
    const symbol = (part) => part.textContent.replace(/[\u2061-\u2064]/g, "");
    return markedParts(
      texts.map((latex) => equation(latex, true)),
      "mi, mn, mo, mtext",
      symbol,
    );
  },
  async table(texts) {
    const tables = await Promise.all(texts.map(async (html) => el("div", {}, await rendered(html))));
    return markedParts(
      tables,
      "td, th",
      (cell) => `${cell.rowSpan} ${cell.colSpan} ${cell.textContent.replace(/\s/g, "")}`,
    );
  },
};

/** From the worst. */
function pairsList(pairs) {
  const pair = async ({ kind, wanted, found, score }) => {
    const sides = await (PAIR_SIDES[kind] ?? PAIR_SIDES.text)([wanted, found]);
    const side = (title, text, content) =>
      el(
        "div",
        {},
        el("small", {}, title),
        el("div", { dir: kind === "text" && "auto" }, text ? content : el("i", {}, "nothing matches")),
      );
    return el(
      "div",
      { class: "pair" },
      badge(score < 1 ? FAIL : PASS, score),
      side("Wanted", wanted, sides[0]),
      side("Found", found, sides[1]),
    );
  };
  return Promise.all(pairs.toSorted((a, b) => a.score - b.score).map(pair));
}
