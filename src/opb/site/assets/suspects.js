// The tests to review, starting with those on which the ranking hangs most.
"use strict";

const NEAR = 0.005; // two scores closer than this count as this far apart
const BOTH_FAIL = 0.25; // a corrected test may part two systems that fail it alike, or may not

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
  return [...Map.groupBy(rankingOf({ label: [] }).systems, (system) => system.ranked_by)].flatMap(
    ([measure, systems]) => {
      const weights = weightsOf(systems[0], partsOf(selectTests({}), measure));
      return systems.slice(0, Math.max(1, systems.length - 1)).map((above, i) => {
        const below = systems[i + 1] ?? above;
        const gap = below === above ? 1 : above.standing.score - below.standing.score;
        return {
          above,
          below,
          gap,
          weights,
          worth: 1 / (gap + NEAR) / (above.rank + SYSTEMS.findIndex((own) => own.ranked_by === measure)),
        };
      });
    },
  );
}

/** How far a change to a test could move one contest. */
function stake({ above, below, weights, worth }, test) {
  const [ours, theirs] = [creditOf(above, test), creditOf(below, test)];
  return weights[test] * worth * (Math.abs(ours - theirs) + BOTH_FAIL * (1 - Math.max(ours, theirs)));
}

/** The unreviewed tests that some system fails: by their stakes, times the share of systems that fail them. */
function suspects() {
  return remembered("suspects", () => {
    const [all, priority] = [contests(), new Map()];
    for (const test of selectTests({})) {
      let [failed, taken] = [0, 0];
      for (const results of INDEX.results) {
        failed += results[test] === FAIL;
        taken += results[test] !== UNSUPPORTED;
      }
      if (failed) priority.set(test, (failed / taken) * (1e-12 + sum(all, (contest) => stake(contest, test))));
    }
    const reviewed = flagsOf("review:reviewed");
    return [...priority.keys()].filter((test) => !reviewed[test]).sort((a, b) => priority.get(b) - priority.get(a));
  });
}

const failsEverywhere = (test) => INDEX.results.every((results) => results[test] !== PASS);

function listedSuspects(state) {
  if (state.show === "reviewed") return [...INDEX.labels.get("review:reviewed")];
  return state.show === "everywhere" ? suspects().filter(failsEverywhere) : suspects();
}

function whySuspect(test) {
  const parted = remembered("contests", contests).filter(
    ({ above, below }) => creditOf(above, test) !== creditOf(below, test),
  );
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
      "First come the tests that could most change the ranking: those that many parsers fail, and that stand between two close ones. Check each against its page.",
    ),
    reviewNote(REPORT.runs),
    toolbar(menu("Show", state, "show", shows)),
    await paged(state, listedSuspects(state), row, "There is no such test."),
  ];
}
