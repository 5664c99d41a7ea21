// Ranking the systems on chosen tests. This follows analysis/bootstrap.py and analysis/leads.py, with other draws.
"use strict";

const FEWEST_RESAMPLES = 500;
const WORK = 5e7; // documents × systems × resamples: a large report makes do with fewer resamples
const MISSED = 1 - BOARD.resampling.level;

const unseen = (size) => 1 - MISSED ** (1 / size);
const isFew = (documents) => 2 * 0.5 ** documents > MISSED;
const level = (score) => +score.toFixed(9);

/** How often each document is drawn, in each resample. Seeded, so a link shows everyone the same. */
function drawDocuments() {
  const size = INDEX.documents.length;
  const resamples = Math.min(BOARD.resampling.resamples, Math.max(FEWEST_RESAMPLES, WORK / size / SYSTEMS.length));
  let state = BOARD.resampling.seed + 1;
  return range(0, Math.floor(resamples)).map(() => {
    const weights = new Uint8Array(size);
    for (let draw = 0; draw < size; draw++) {
      state = (Math.imul(state, 1664525) + 1013904223) >>> 0;
      weights[Math.floor((state / 2 ** 32) * size)]++;
    }
    return weights;
  });
}

/** A part with its evidence, and for each system its share of passes and how far each resample is from that. */
function resample(part) {
  const draws = remembered("draws", drawDocuments);
  const byDocument = Map.groupBy(part.tests, documentOf);
  const documents = Uint32Array.from(byDocument.keys());
  const weights = draws.map((own) => documents.map((document) => own[document]));
  const drawn = (counts) =>
    Float64Array.from(weights, (own) => {
      let total = 0;
      for (let i = 0; i < own.length; i++) total += own[i] * counts[i];
      return total;
    });
  const evidence = evidenceOf(part.tests);
  const allTests = drawn(Float64Array.from(byDocument.values(), (tests) => tests.length));
  const ofSystem = (system) => {
    const share = shareOf(system, part.tests);
    if (!share) return null;
    const own = Array.from(byDocument.values(), (tests) => shareOf(system, tests) ?? { score: 0, tests: 0 });
    const passes = drawn(Float64Array.from(own, ({ score, tests }) => score * tests));
    const tests = share.unsupported ? drawn(Float64Array.from(own, (each) => each.tests)) : allTests;
    const errors = passes.map((passed, i) => (tests[i] ? passed / tests[i] - share.score : 0));
    return { ...share, errors: errors.map((error) => error * (1 + 2 / evidence.effective)) };
  };
  return { ...part, evidence, shares: new Map(SYSTEMS.map((system) => [system.name, ofSystem(system)])) };
}

/** How far down and how far up the percentile interval goes. */
function reach(errors) {
  const sorted = errors.toSorted();
  return [MISSED / 2, 1 - MISSED / 2].map((at) => Math.abs(sorted[Math.round(at * (sorted.length - 1))]));
}

function scoreOn(parts, name, evidence) {
  const shares = parts.map((part) => ({ ...part.shares.get(name), missed: unseen(part.evidence.documents) }));
  const score = mean(shares, (share) => share.score);
  const errors = shares[0].errors.map((_, i) => mean(shares, (share) => share.errors[i]));
  const [down, up] = reach(errors).map((far, side) => {
    const least = (share) => (side ? 1 - share.score : share.score) * share.missed;
    const lacking = sum(shares, (share) => Math.max(0, least(share) ** 2 - reach(share.errors)[side] ** 2));
    return Math.sqrt(far ** 2 + lacking / parts.length ** 2);
  });
  return { ...evidence, score, errors, low: Math.max(0, score - down), high: Math.min(1, score + up) };
}

function gapOn(parts, a, b) {
  const gap = a.standing.score - b.standing.score;
  const larger = parts.map(({ evidence }) => unseen(evidence.documents) / 2);
  const smaller = parts.map(({ evidence, shares }) => {
    const ahead = (shares.get(a.name).score - shares.get(b.name).score) * Math.sign(gap);
    return unseen(evidence.tests) + isFew(evidence.documents) * Math.max(0, ahead);
  });
  const sides = [gap > 0 ? smaller : larger, gap < 0 ? smaller : larger];
  const errors = a.standing.errors.map((error, i) => error - b.standing.errors[i]);
  const [down, up] = reach(errors).map((far, side) => Math.hypot(far, Math.hypot(...sides[side]) / parts.length));
  let [low, high] = [Math.max(-1, gap - down), Math.min(1, gap + up)];
  if (isFew(a.standing.documents)) [low, high] = [Math.min(low, 0), Math.max(high, 0)];
  return { gap, low, high, documents: a.standing.documents, excludes_zero: low > 0 || high < 0 };
}

/** Copies of these systems, from the best, each with its `standing` on the parts, its rank, tier and gap. */
function rankOn(parts, systems) {
  const evidence = evidenceOf(parts.flatMap((part) => [...part.tests]));
  const ranked = systems.map((system) => ({ ...system, standing: scoreOn(parts, system.name, evidence) }));
  ranked.sort((a, b) => level(b.standing.score) - level(a.standing.score) || (a.name < b.name ? -1 : 1));
  let [tier, number] = [[], 1];
  for (const equals of Map.groupBy(ranked, (system) => level(system.standing.score)).values()) {
    const isLed = tier.some((above) => equals.some((system) => gapOn(parts, above, system).excludes_zero));
    [tier, number] = isLed ? [equals, number + 1] : [[...tier, ...equals], number];
    for (const system of equals) {
      const gap = system === ranked[0] ? null : gapOn(parts, ranked[0], system);
      Object.assign(system, { rank: 1 + ranked.indexOf(equals[0]), tier: number, gap });
    }
  }
  return ranked;
}

function leadSentence([leader, second]) {
  const { standing } = leader;
  if (!second) return `${leader.name} scores ${percent(standing.score)} (${span(standing)}).`;
  if (Math.abs(second.gap.gap) < 1e-9) return `${leader.name} and ${second.name} tie at ${percent(standing.score)}.`;
  const verdict = second.gap.excludes_zero
    ? "a real lead"
    : `too close to call on ${count(standing.documents, "document")}`;
  return `${leader.name} leads ${second.name} by ${percent(second.gap.gap)} points (${span(second.gap)}): ${verdict}.`;
}

/** The rule of the leaderboard, on the chosen tests: a system without boxes is ranked apart, on text and tables. */
function rerank(tests) {
  const resampled = new Map();
  const once = (part) => resampled.get(part.label) ?? resampled.set(part.label, resample(part)).get(part.label);
  const families = partsOf(tests, "families");
  const [systems, leads] = [[], []];
  for (const measure of ["headline", "text_tables"]) {
    const parts = partsOf(tests, measure);
    const needed = measure === "headline" ? [...families, ...parts] : parts;
    const able = SYSTEMS.filter((system) => parts.length && needed.every((part) => shareOf(system, part.tests)));
    const own = able.filter(({ name }) => !systems.some((system) => system.name === name));
    if (!own.length) continue;
    const ranked = rankOn(parts.map(once), own);
    const pupils = able.filter((system) => !system.is_teacher);
    const isSame = pupils.length === own.length && own.every((system) => pupils.includes(system));
    leads.unshift([measure, isSame ? ranked : rankOn(parts.map(once), pupils.length ? pupils : able)]);
    for (const system of ranked) {
      const shares = families.map((part) => [labelValue(part.label), shareOf(system, part.tests)]);
      systems.push({ ...system, ranked_by: measure, scores: Object.fromEntries(shares) });
    }
  }
  const said = leads.filter(([, ranked]) => leads.length === 1 || ranked.length > 1);
  const opening = (measure) => (leads.length > 1 ? `${REPORT.openings[measure]}: ` : "");
  return { systems, statement: said.map(([measure, ranked]) => opening(measure) + leadSentence(ranked)) };
}

/** The ranked systems and the statement of who leads: the leaderboard's own, unless tags are chosen. */
function rankingOf({ label, match }) {
  if (label.length) return remembered(address({ label, match }), () => rerank(selectTests({ label, match })));
  const systems = SYSTEMS.map((system) => ({ ...system, standing: system.scores[system.ranked_by] }));
  return { systems, statement: BOARD.statement };
}
