// The first view: who leads, the choice of tags, the heat maps and the charts. Every score links to what is behind it.
"use strict";

const COSTS = [
  ["usd_per_1000_pages", "price", "USD per 1,000 pages"],
  ["latency", "time", "seconds a page"],
];
const HARD = REPORT.hard.map((tag) => `tag:${tag}`);
const KIND_TITLES = { tag: "Tags", suite: "Suites", family: "Families", type: "Test types", derivation: "Evidence" };

/** Whether the ranking scorer has tests with a label. */
const isInUse = (label) => INDEX.labels.get(label)?.some((test) => flagsOf(`scorer:${BOARD.scorer}`)[test]);

let showsMoreTags; // as the reader left it

function chooser(state) {
  const among = selectTests(state.match === "any" ? {} : choiceOf(state));
  const chip = (label) => {
    const [chosen, tests] = [state.label.includes(label), withLabel(among, label).length];
    const onclick = () =>
      go({ ...state, label: chosen ? state.label.filter((l) => l !== label) : [...state.label, label] });
    const attributes = {
      class: "chip",
      id: `chip-${label}`,
      "aria-pressed": `${chosen}`,
      disabled: !tests && !chosen,
      onclick,
    };
    return button(attributes, labelName(label), el("small", {}, figure(tests)));
  };
  const hard = HARD.filter(isInUse);
  const groups = () =>
    Object.entries(KIND_TITLES).map(([kind, title]) => {
      const labels = labelsOfKind(kind).filter(
        (label) => !hard.includes(label) && (state.label.includes(label) || withLabel(among, label).length),
      );
      labels.sort((a, b) => labelName(a).localeCompare(labelName(b)));
      return labels.length > 0 && el("div", { class: "chips" }, el("h3", {}, title), labels.map(chip));
    });
  const open = showsMoreTags ?? state.label.some((label) => !hard.includes(label));
  const more = el(
    "details",
    { id: "more", open },
    el("summary", {}, "Languages, suites and other tags"),
    open && groups(),
  );
  more.addEventListener("toggle", () => {
    showsMoreTags = more.open;
    if (more.children.length === 1) fill(more, {}, groups());
  });
  const matches = [
    ["", "all of these"],
    ["any", "any of these"],
  ];
  return el(
    "section",
    { class: "chooser" },
    el(
      "div",
      { class: "chips" },
      el("h2", {}, "Documents like mine"),
      hard.map(chip),
      state.label.length > 0 && [menu("Match", state, "match", matches), link({ view: "leaderboard" }, "Clear")],
    ),
    more,
  );
}

function charts(systems, state) {
  const hrefOf = (system) => address(systemAddress(system, state));
  const peers = systems.filter((system) => system.ranked_by === systems[0].ranked_by);
  const measure = state.label.length ? `Score on ${choiceName(state)}` : measureName(systems[0].ranked_by);
  const drawn = COSTS.map(([key, name, unit]) => costChart(peers, key, `${measure} against ${name}`, unit, hrefOf));
  const isFree = systems.every((system) => system.usd_per_1000_pages === 0);
  const legend = note(
    `Bars are ${LEVEL} intervals. On the dashed line, no parser is both better and cheaper, or faster.`,
    isFree && " No parser here has a price, so there is no chart of prices.",
    peers.length < systems.length && " Parsers without boxes are not drawn.",
  );
  const inOrder = BOARD.sequence.flatMap((name) => peers.filter((system) => system.name === name));
  const areCheckpoints = new Set(BOARD.sequence.map((name) => name.replace(/\d+/g, ""))).size === 1;
  const course = el("div", { class: "charts whole" }, sequenceChart(inOrder, `${measure}, run by run`, hrefOf));
  return [
    peers.length > 1 && areCheckpoints && section("From checkpoint to checkpoint", course),
    drawn.some(Boolean) && section("What it costs", el("div", { class: "charts" }, drawn), legend),
    peers.length > 2 &&
      !areCheckpoints &&
      el("details", {}, el("summary", {}, "Scores in the order that the runs were given"), course),
  ];
}

/** Each system's share of passes on the chosen tests that have each of these labels. */
function heatMap(title, labels, systems, state) {
  const chosen = selectTests(choiceOf(state));
  const slices = labels
    .map((label) => ({ label, tests: withLabel(chosen, label) }))
    .filter(({ tests }) => tests.length);
  if (!slices.length) return null;
  const thin = slices.map(({ tests }) => evidenceOf(tests).thin);
  let leftOut = false;
  const cell = (system, { label, tests }) => {
    const share = shareOf(system, tests);
    if (!share) return DASH;
    leftOut ||= share.unsupported > 0;
    const score = scoreLink(share, { view: "tests", system: system.name, within: [label], ...choiceOf(state) });
    return el(
      "td",
      { class: "heat", style: { "--share": share.score } },
      fill(score, {}, [share.unsupported > 0 && "†"]),
    );
  };
  const rows = systems.map((system) => [nameLink(system, state), ...slices.map((slice) => cell(system, slice))]);
  const headings = slices.map(({ label, tests }, i) => [
    capital(labelName(label)),
    el("small", {}, figure(tests.length), thin[i] && "*"),
  ]);
  const legend = note(
    "The share of passes, on the number of tests under each name.",
    thin.includes(true) && " * From too few documents to trust.",
    leftOut && " † Leaves out the tests of an output that the parser does not give.",
  );
  return section(
    state.label.length ? `${title}, within ${choiceName(state)}` : title,
    table(title, ["Parser", ...headings], rows),
    legend,
  );
}

function otherScores(state) {
  const scorers = [...new Set(SYSTEMS.flatMap((system) => Object.keys(system.extra_scorers)))];
  return scorers.map((scorer) => {
    const graded = SYSTEMS.filter((system) => system.extra_scorers[scorer]);
    const parts = [...new Set(graded.flatMap((system) => Object.keys(system.extra_scorers[scorer].parts)))];
    const row = (system) => {
      const { score, pages, parts: own } = system.extra_scorers[scorer];
      const to = INDEX.labels.has(`scorer:${scorer}`) ? { view: "tests", scorer } : { view: "pages", by: scorer };
      const shown = score == null ? DASH : link({ ...to, system: system.name }, percent(score));
      return [nameLink(system, {}), shown, figure(pages), ...parts.map((part) => own[part]?.toFixed(3) ?? DASH)];
    };
    const title = `${HAS_TESTS ? "Beside the ranking" : "In parts"}: ${plainName(scorer)}`;
    const flattered = graded.filter((own) => own.extra_scorers[scorer].parts.self_graded > 0).map((own) => own.name);
    return section(
      title,
      table(title, ["Parser", "Score", "Pages", ...parts.map((part) => capital(plainName(part)))], graded.map(row)),
      state.label.length > 0 && note("These scores are of whole pages, so they do not follow the chosen tags."),
      flattered.length > 0 && note(`Read by a relative of itself, so likely too high: ${listed(flattered)}.`),
    );
  });
}

function published() {
  if (!BOARD.published) return null;
  const keys = ["headline", "text_tables", "text", "tables", "layout"];
  const row = (own) => [
    [own.parser, star(own)],
    ...keys.map((key) => own[key]?.toFixed(1) ?? DASH),
    own.usd_per_1000_pages?.toFixed(2) ?? DASH,
  ];
  const headings = ["Parser", ...keys.map((key) => capital(plainName(key))), FACTS[0].title];
  return section(
    "Published scores",
    note(`${BOARD.published.credit}.`),
    table("Published scores", headings, BOARD.published.scores.map(row)),
  );
}

function unranked() {
  const item = (run) => el("li", {}, el("strong", {}, run.name), `: ${run.reason}. `, el("code", {}, run.command));
  return BOARD.unranked.length > 0 && section("Not ranked", el("ul", {}, BOARD.unranked.map(item)));
}

function undrawnNote() {
  const text = `To be quick, this report left ${count(REPORT.undrawn, "page")} undrawn. For all of them, run `;
  return REPORT.undrawn > 0 && note(text, el("code", {}, `opb leaderboard ${REPORT.runs} --out DIR`));
}

function method() {
  const files = [
    ["csv", "CSV"],
    ["json", "JSON"],
    ["md", "Markdown"],
  ];
  return section(
    "How to read this",
    note(
      `Scores are out of 100. Bars and brackets are ${LEVEL} intervals from resampling documents, since one document's tests fail together. A gap compares two parsers on the same documents, and is real when its interval leaves out 0.`,
    ),
    note(`Tiers: ${REPORT.tierRule}`),
    SYSTEMS.some((system) => system.made_tests) &&
      note("★ marks a parser that helped to make these tests, which favours it."),
    SYSTEMS.some((own) => own.cost_estimated && own.usd_per_1000_pages) && note("≈ marks an estimated price."),
    undrawnNote(),
    reviewNote(),
    !IN_REVIEW &&
      note(
        "Download the leaderboard: ",
        files.map(([suffix, name], i) => [i > 0 && " · ", el("a", { href: `leaderboard.${suffix}` }, name)]),
      ),
  );
}

function overview(state) {
  if (!SYSTEMS.length) return [el("h1", {}, "No run can be ranked"), unranked()];
  const { systems, statement } = rankingOf(state);
  const [answer = "No test matches this choice.", ...more] = statement;
  const opening = Object.values(REPORT.openings)
    .map((text) => `${text}: `)
    .find((text) => answer.startsWith(text));
  const about = [
    BOARD.dataset,
    count(SYSTEMS.length, "parser"),
    count(BOARD.pages, "page"),
    HAS_TESTS && count(selectTests({}).length, "test"),
    BOARD.follows && `scored by opb after the rules of ${BOARD.follows}`,
    REPORT.review?.changes ? "with your edits" : `version ${BOARD.benchmark_version}`,
  ];
  const suites = labelsOfKind("suite");
  return [
    el(
      "div",
      { class: "answer" },
      el(
        "p",
        { class: "eyebrow" },
        about.filter(Boolean).join(" · "),
        state.label.length > 0 && el("strong", {}, ` · only ${choiceName(state)}`),
      ),
      el("h1", {}, opening && el("span", { class: "opening" }, opening), answer.slice(opening?.length)),
      more.map((text) => el("p", { class: "lead" }, text)),
    ),
    HAS_TESTS && chooser(state),
    systems.length > 0 && [
      rankings(systems, state),
      HAS_TESTS && heatMap("Hard kinds of page", HARD.filter(isInUse), systems, state),
      charts(systems, state),
      HAS_TESTS && suites.length > 1 && heatMap("Suites", suites, systems, state),
    ],
    otherScores(state),
    unranked(),
    published(),
    method(),
  ];
}
