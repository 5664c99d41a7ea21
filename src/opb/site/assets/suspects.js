// The tests to review, starting with those on which the ranking hangs most.
"use strict";

const NEAR = 0.005; // two scores closer than this count as this far apart
const BOTH_FAIL = 0.25; // a corrected test may part two systems that fail it alike, or may not
const LEAST_TRUST = 0.02;

const isReviewed = (test) => flagsOf("review:reviewed")[test] === 1;

function reviewNote(runs = "") {
  const command = el("code", {}, `opb review ${runs}`.trim());
  return (
    !IN_REVIEW &&
    HAS_TESTS &&
    !BOARD.follows &&
    note("This report is read-only. To correct, drop, confirm or add a test, run ", command)
  );
}

/** Each system with the next in its table, and what a point between them counts: more when near, and near the top. */
function contests() {
  const { systems } = rankingOf({ label: [] });
  const inTable = ([measure, group]) => {
    const weights = weightsOf(group[0], partsOf(selectTests({}), measure));
    return group.slice(0, Math.max(1, group.length - 1)).map((above, i) => {
      const below = group[i + 1] ?? above;
      const gap = below === above ? 1 : above.standing.score - below.standing.score;
      return { above, below, gap, weights, worth: 1 / (gap + NEAR) / (1 + systems.indexOf(above)) };
    });
  };
  return remembered("contests", () => [...Map.groupBy(systems, (system) => system.ranked_by)].flatMap(inTable));
}

/** A system's word against a test counts as much as it got right on the page: an empty output says nothing. */
const trustOn = (system, tests) => LEAST_TRUST + (shareOf(system, tests)?.score ?? 0);

/** How far a change to a test could move one contest. */
function stake({ above, below, weights, worth }, test) {
  const ours = creditOf(above, test);
  const theirs = creditOf(below, test);
  return weights[test] * worth * (Math.abs(ours - theirs) + BOTH_FAIL * (1 - Math.max(ours, theirs)));
}

/** The unreviewed tests that some system fails: by their stakes, times how many trusted systems fail them. */
function suspects() {
  return remembered("suspects", () => {
    const [all, priority] = [contests(), new Float64Array(INDEX.pageOf.length)];
    const tests = selectTests({});
    for (const onPage of Map.groupBy(tests, (test) => INDEX.pageOf[test]).values()) {
      const trust = SYSTEMS.map((system) => trustOn(system, onPage));
      for (const test of onPage) {
        let [against, staked] = [0, Number.EPSILON]; // a test that is not ranked comes last
        for (let i = 0; i < SYSTEMS.length; i++) if (resultOf(SYSTEMS[i], test) === FAIL) against += trust[i];
        if (against) for (const contest of all) staked += stake(contest, test);
        priority[test] = against * staked;
      }
    }
    return [...tests].filter((test) => priority[test] && !isReviewed(test)).sort((a, b) => priority[b] - priority[a]);
  });
}

/** Of the systems that fail a test, the one that does best on its page. */
function likeliestWitness(test) {
  const trust = (system) => trustOn(system, testsOfPage(INDEX.pageOf[test]));
  return SYSTEMS.filter((system) => resultOf(system, test) === FAIL).sort((a, b) => trust(b) - trust(a))[0];
}

const failsEverywhere = (test) => INDEX.results.every((results) => results[test] !== PASS);

function listedSuspects(state) {
  if (state.show === "reviewed") return [...INDEX.labels.get("review:reviewed")];
  return state.show === "everywhere" ? suspects().filter(failsEverywhere) : suspects();
}

function whySuspect(test) {
  const parted = contests().filter(({ above, below }) => creditOf(above, test) !== creditOf(below, test));
  const [most] = parted.sort((a, b) => stake(b, test) - stake(a, test));
  if (failsEverywhere(test)) return "every parser fails it";
  return (
    most &&
    stake(most, test) > 0 &&
    `it separates ${most.above.name} and ${most.below.name}, which are ${percent(most.gap)} points apart`
  );
}

async function reviewView(state) {
  const shows = [
    ["", "tests that some parser fails"],
    ["everywhere", "tests that every parser fails"],
    ["reviewed", "reviewed tests"],
  ];
  const row = async (test) =>
    link(
      await testAddress({ list: "review", show: state.show }, test),
      el("span", { class: "wanted" }, await wantedText(test)),
      lazily(() => everyVerdict(test)),
      el("small", {}, [INDEX.pages[INDEX.pageOf[test]].id, whySuspect(test)].filter(Boolean).join(" · ")),
    );
  return [
    el("h1", {}, "Are these tests right?"),
    el(
      "p",
      { class: "lead" },
      "First come the tests that could most change the ranking: those that stand between two close parsers, and that good readings of the page fail. Check each against its page.",
    ),
    reviewNote(REPORT.runs),
    toolbar(menu("Show", state, "show", shows)),
    await paged(state, listedSuspects(state), row, "There is no such test."),
  ];
}
