// Selecting tests, and scoring a selection. Intervals and tiers follow analysis/bootstrap.py and leaderboard.py.
"use strict";

const [UNSUPPORTED, FAIL, PASS] = "012";
const BROWSER_RESAMPLES = 1000;

/** Pages, and tests numbered from 0 in the order of their pages. */
let INDEX;

async function loadIndex() {
  const { pages, labels, results, extra } = await load("index");
  if (INDEX) return;
  const pageOf = new Uint32Array(results[0].length);
  let first = 0;
  pages.forEach((page, number) => {
    page.first = first;
    pageOf.fill(number, first, (first += page.tests));
  });
  const members = Object.entries(labels).map(([label, steps]) => {
    let test = 0;
    return [label, Uint32Array.from(steps, (step) => (test += step))];
  });
  INDEX = { pages, pageOf, results, extra, labels: new Map(members) };
}

const resultOf = (system, test) => INDEX.results[system.index][test];

/** For each test, how many of these labels it has. */
function labelCounts(labels) {
  const counts = new Uint8Array(INDEX.pageOf.length);
  for (const label of labels) for (const test of INDEX.labels.get(label) ?? []) counts[test]++;
  return counts;
}

/** The tests with all of the chosen labels (or any, by `match`), and in one of the slices `within`. */
function selectTests({ label, within, match, shared }) {
  const [chosen, inside] = [labelCounts(label), labelCounts(within)];
  const needed = match === "any" ? Math.min(1, label.length) : label.length;
  const tests = [...chosen.keys()].filter((test) => chosen[test] >= needed && (inside[test] || !within.length));
  return shared ? sharedTests(tests) : tests;
}

/** Those that every system can take, so that a ranking compares like with like. All, if there are none. */
function sharedTests(tests) {
  const shared = tests.filter((test) => INDEX.results.every((results) => results[test] !== UNSUPPORTED));
  return shared.length ? shared : tests;
}

/** A system's share of passes, or null if it can take none of the tests. */
function shareOf(system, tests) {
  let [passes, taken] = [0, 0];
  for (const test of tests) {
    passes += resultOf(system, test) === PASS;
    taken += resultOf(system, test) !== UNSUPPORTED;
  }
  return taken ? { score: passes / taken, tests: taken } : null;
}

/** How often each of `size` documents is drawn, in each resample. Seeded, so a link shows everyone the same. */
function* resamples(size) {
  let state = BOARD.resampling.seed + 1;
  for (let resample = 0; resample < BROWSER_RESAMPLES; resample++) {
    const weights = new Uint8Array(size);
    for (let draw = 0; draw < size; draw++) {
      state = (Math.imul(state, 1664525) + 1013904223) >>> 0;
      weights[Math.floor((state / 2 ** 32) * size)]++;
    }
    yield weights;
  }
}

/** Each system's share of passes with its interval, or null if it cannot take all of the tests. */
function scoresWithIntervals(tests) {
  const byDocument = [...Map.groupBy(tests, (test) => INDEX.pages[INDEX.pageOf[test]].document).values()];
  const sizes = Uint32Array.from(byDocument, (own) => own.length);
  const weigh = (weights, counts) => {
    let sum = 0;
    for (let i = 0; i < weights.length; i++) sum += weights[i] * counts[i];
    return sum;
  };
  const passes = SYSTEMS.map((system) =>
    Uint32Array.from(byDocument, (own) => own.filter((test) => resultOf(system, test) === PASS).length),
  );
  const draws = SYSTEMS.map(() => []);
  for (const weights of resamples(sizes.length)) {
    const drawn = weigh(weights, sizes);
    passes.forEach((counts, i) => draws[i].push(weigh(weights, counts) / drawn));
  }
  const effective = tests.length ** 2 / sizes.reduce((sum, size) => sum + size * size, 0);
  const missed = 1 - BOARD.resampling.level;
  const unseen = 1 - missed ** (1 / sizes.length);
  return SYSTEMS.map((system, i) => {
    const share = shareOf(system, tests);
    if (share?.tests !== tests.length) return null;
    const [{ score }, sorted] = [share, Float64Array.from(draws[i]).sort()];
    const bound = (at) => score + (sorted[Math.round(at * (sorted.length - 1))] - score) * (1 + 2 / effective);
    const low = Math.max(0, Math.min(bound(missed / 2), score * (1 - unseen)));
    const high = Math.min(1, Math.max(bound(1 - missed / 2), score + (1 - score) * unseen));
    return { ...share, low, high, documents: sizes.length, thin: effective < REPORT.thin };
  });
}

/** The systems as the leaderboard has them, but scored and ranked on the chosen tests. */
function rerank(state) {
  const mine = scoresWithIntervals(selectTests({ ...state, shared: true }));
  const parts = SCORE_COLUMNS.map(({ key, within }) => [key, selectTests({ ...state, within })]);
  const rescored = SYSTEMS.map((system, i) => {
    const scores = { mine: mine[i], ...Object.fromEntries(parts.map(([key, tests]) => [key, shareOf(system, tests)])) };
    return { ...system, ranked_by: "mine", scores };
  });
  const ranked = rescored.filter((system) => system.scores.mine);
  ranked.sort((a, b) => b.scores.mine.score - a.scores.mine.score);
  let leader;
  for (const system of ranked) {
    const { score, high } = system.scores.mine;
    system.rank = 1 + ranked.filter((other) => other.scores.mine.score > score).length;
    system.tier = leader?.tier ?? 0;
    if (!leader || high < leader.scores.mine.low) (leader = system).tier++;
  }
  return ranked;
}

const RANKED = ["family:text", "family:tables", "family:layout"];
const SCORE_COLUMNS = RANKED.map((label) => ({ key: labelName(label), within: [label] }));
