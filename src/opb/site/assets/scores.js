// The index of pages and tests: selecting tests, and a system's share of passes on them.
"use strict";

const [UNSUPPORTED, FAIL, PASS] = new TextEncoder().encode("012");

/** Pages and tests, both numbered from 0. A page's tests follow each other. */
let INDEX;

async function loadIndex() {
  const { pages, documents, labels, results, credits, extra } = await load("index");
  if (INDEX?.pages === pages) return;
  const pageOf = new Uint32Array(results[0].length);
  let first = 0;
  pages.forEach((page, number) => {
    page.first = first;
    pageOf.fill(number, first, (first += page.tests));
  });
  const members = Object.entries(labels).map(([label, steps]) => {
    const tests = new Uint32Array(steps);
    for (let i = 1; i < tests.length; i++) tests[i] += tests[i - 1];
    return [label, tests];
  });
  const inPart = (own) => (Object.keys(own).length ? Object.assign(new Float64Array(pageOf.length), own) : null);
  INDEX = {
    pages,
    documents, // their names
    pageOf,
    results: results.map((own) => new TextEncoder().encode(own)),
    credits: credits.map(inPart), // of the tests that a system passes in part, if there are any
    extra,
    labels: new Map(members),
    remembered: new Map(),
  };
}

/** What `make` gives, worked out once for each index. */
function remembered(key, make) {
  if (!INDEX.remembered.has(key)) INDEX.remembered.set(key, make());
  return INDEX.remembered.get(key);
}

const resultOf = (system, test) => INDEX.results[system.index][test];
const creditOf = (system, test) => (resultOf(system, test) === PASS ? 1 : (INDEX.credits[system.index]?.[test] ?? 0));
const labelsOfKind = (kind) => [...INDEX.labels.keys()].filter((label) => label.startsWith(`${kind}:`));
const labelOf = (kind, test) => labelsOfKind(kind).find((label) => flagsOf(label)[test]);
const testsOfPage = (page) => range(INDEX.pages[page].first, INDEX.pages[page].first + INDEX.pages[page].tests);
const documentOf = (test) => INDEX.pages[INDEX.pageOf[test]].document;

/** For each test, whether it has a label. */
function flagsOf(label) {
  if (!INDEX.labels.has(label)) throw new Error(`No test in this report is marked "${labelName(label)}".`);
  return remembered(label, () => {
    const flags = new Uint8Array(INDEX.pageOf.length);
    for (const test of INDEX.labels.get(label)) flags[test] = 1;
    return flags;
  });
}

function withLabel(tests, label) {
  const flags = flagsOf(label);
  return tests.filter((test) => flags[test]);
}

function withAnyLabel(tests, labels) {
  const flags = labels.map(flagsOf);
  return tests.filter((test) => flags.some((own) => own[test]));
}

/** One scorer's tests that have the chosen labels (all, or any by `match`), and all those `within`, a family and a type. */
function selectTests({ scorer = BOARD.scorer, label = [], match, within = [], family, type }) {
  const all = INDEX.labels.get(`scorer:${scorer}`);
  if (!all) throw new Error(`This report has no tests of the scorer "${scorer}".`);
  const chosen = match === "any" && label.length ? withAnyLabel(all, label) : label.reduce(withLabel, all);
  return [...within, family && `family:${family}`, type && `type:${type}`].filter(Boolean).reduce(withLabel, chosen);
}

/** A system's share of passes, or null if it can take none of the tests. */
function shareOf(system, tests) {
  const [results, credits] = [INDEX.results[system.index], INDEX.credits[system.index]];
  let [passed, credit, taken] = [0, 0, 0];
  for (let i = 0; i < tests.length; i++) {
    const result = results[tests[i]];
    if (result === PASS) passed++;
    else if (credits) credit += credits[tests[i]];
    if (result !== UNSUPPORTED) taken++;
  }
  return taken ? { score: (passed + credit) / taken, passed, tests: taken, unsupported: tests.length - taken } : null;
}

/** How many documents some tests are from. They count as fewer when a few of them hold most of the tests. */
function evidenceOf(tests) {
  const sizes = new Map();
  for (const test of tests) sizes.set(documentOf(test), (sizes.get(documentOf(test)) ?? 0) + 1);
  const effective = tests.length ** 2 / sum([...sizes.values()], (size) => size * size);
  return { tests: tests.length, documents: sizes.size, effective, thin: effective < REPORT.thin };
}

/** The sets of tests that a measure is the mean over, as in `headline_parts`. With no ranked test, any family counts. */
function partsOf(tests, measure) {
  const parts = (labels, among) =>
    labels.map((label) => ({ label, tests: withLabel(among, label) })).filter((part) => part.tests.length);
  const families = parts(labelsOfKind("family"), tests);
  const among = (names) => names.flatMap((name) => families.filter((part) => part.label === `family:${name}`));
  if (measure === "text_tables") return BOARD.families.includes("layout") ? among(["text", "tables"]) : [];
  const ranked = among(BOARD.families);
  if (!ranked.length) return families;
  if (measure === "families" || !labelsOfKind("group").length) return ranked;
  return parts(
    labelsOfKind("group"),
    withAnyLabel(
      tests,
      ranked.map((part) => part.label),
    ),
  );
}

/** For each test, the share of a system's score that hangs on it. */
function weightsOf(system, parts) {
  const weights = new Float64Array(INDEX.pageOf.length);
  for (const { tests } of parts) {
    const weight = 1 / parts.length / shareOf(system, tests).tests;
    for (const test of tests) if (resultOf(system, test) !== UNSUPPORTED) weights[test] = weight;
  }
  return weights;
}
