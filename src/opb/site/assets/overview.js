// The first view: who leads, the ranking, the heat maps and the charts. Every score links to what is behind it.
"use strict";

const seconds = (time) => `${time.toFixed(time < 0.1 ? 3 : 2)} s`;
const FACTS = [
  {
    key: "usd_per_1000_pages",
    title: "USD per 1k\u00a0pages",
    text: (usd, own) => (own.cost_estimated && usd ? "≈" : "") + dollars(usd),
  },
  { key: "latency", title: "Time a\u00a0page", text: seconds },
  { key: "cpu_seconds", title: "CPU a\u00a0page", text: seconds },
  { key: "peak_memory_mb", title: "Memory", text: (megabytes) => `${figure(Math.round(megabytes))} MB` },
  {
    key: "coverage",
    title: "Failed pages",
    text: figure,
    value: (own) => Math.round((1 - own.coverage) * BOARD.pages),
  },
  { key: "empty", title: "Empty pages", text: figure },
  { key: "refusals", title: "Refusals", text: figure },
  { key: "weights", title: "Weights", text: String },
  { key: "parameters", title: "Size", text: String, order: parameterCount },
];
const COSTS = [
  ["usd_per_1000_pages", "price", "USD per 1,000 pages"],
  ["latency", "time", "seconds a page"],
];
const HARD = REPORT.hard.map((tag) => `tag:${tag}`);
const KIND_TITLES = { tag: "Tags", suite: "Suites", family: "Families", type: "Test types", derivation: "Evidence" };

function parameterCount(text) {
  return parseFloat(text) * 1000 ** "KMBT".indexOf(text.toUpperCase().match(/[KMBT]/)?.[0]);
}

function measureName(measure) {
  if (measure === "headline" && BOARD.follows) return plainName(BOARD.scorer);
  return measure === ESTIMATE ? "Estimate" : capital(plainName(measure));
}

const choiceOf = ({ label, match }) => ({ label, match });
const systemAddress = (system, state) => ({
  view: HAS_TESTS ? "system" : "pages",
  system: system.name,
  ...choiceOf(state),
});
const nameLink = (system, state) => [link(systemAddress(system, state), system.name), star(system)];

function scoreLink(score, to) {
  if (!score) return DASH;
  const title = count(score.tests, "test") + (score.low == null ? "" : `; ${LEVEL} interval ${span(score)}`);
  return el("a", { href: address(to), title }, percent(score.score));
}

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

function standingCell(system, state, least) {
  const score = system.standing;
  const place = (share) => `${(100 * (share - least)) / (1 - least)}%`;
  const style = { "--low": place(score.low), "--high": place(score.high), "--score": place(score.score) };
  const bar = el("span", { class: "bar", style, role: "img", title: `${LEVEL} interval ${span(score)}` });
  return el("div", { class: "standing" }, scoreLink(score, systemAddress(system, state)), bar);
}

function gapCell({ gap, name }, leader, state) {
  if (!gap) return el("small", {}, "leads");
  const to = { view: "tests", system: name, other: leader.name, show: "flipped", ...choiceOf(state) };
  const title = gap.excludes_zero ? "A real gap" : "This could be chance";
  const size = el("a", { href: HAS_TESTS && address(to), title }, percent(gap.gap));
  return el("span", { class: gap.excludes_zero ? "gap real" : "gap" }, size, el("small", {}, `(${span(gap)})`));
}

/** Each column has a `value` to sort by and a `cell`. One that says nothing of any system is left out. */
function columns(systems, state, least) {
  const measure = systems[0].ranked_by;
  const family = (name) => ({
    key: name,
    title: capital(plainName(name)),
    descending: true,
    value: (system) => system.scores[name]?.score,
    cell: (system) =>
      scoreLink(system.scores[name], { view: "tests", system: system.name, family: name, ...choiceOf(state) }),
  });
  const textTables = {
    ...family("text_tables"),
    cell: (system) => scoreLink(system.scores.text_tables, { ...systemAddress(system, state), measure: "text_tables" }),
  };
  const fact = ({ key, title, text, value = (system) => system[key], order = (own) => own }) => ({
    key,
    title,
    value: (system) => (value(system) == null ? null : order(value(system))),
    cell: (system) => (value(system) == null ? DASH : text(value(system), system)),
    isDull: systems.every((system) => !value(system)) || (key === "weights" && new Set(SYSTEMS.map(value)).size === 1),
  });
  const tier = (system) => el("span", { class: system.tier === 1 ? "tier first" : "tier" }, system.tier);
  const hasTwoTables = measure === "headline" && SYSTEMS.some((system) => system.ranked_by !== measure);
  return [
    {
      key: "name",
      title: "Parser",
      value: (own) => own.name,
      cell: (own) => [el("small", {}, own.rank), nameLink(own, state)],
    },
    {
      key: "score",
      title: state.label.length ? "Score" : measureName(measure),
      descending: true,
      value: (own) => own.standing.score,
      cell: (own) => standingCell(own, state, least),
    },
    {
      key: "gap",
      title: "Behind the leader",
      value: (own) => own.gap?.gap ?? 0,
      cell: (own) => gapCell(own, systems[0], state),
      isDull: systems.length === 1,
    },
    { key: "tier", title: "Tier", value: (own) => own.tier, cell: tier, isDull: systems.length === 1 },
    ...BOARD.families.map(family),
    ...(hasTwoTables ? [textTables] : []),
    ...FACTS.map(fact),
  ].filter((column) => !column.isDull && systems.some((system) => column.value(system) != null));
}

/** The address holds a column's key, after a minus if its usual order is reversed. */
function rankingTable(systems, state, least) {
  const all = columns(systems, state, least);
  const sorting = all.find(({ key }) => [key, `-${key}`].includes(state.sort)) ?? all[1];
  const isReversed = state.sort === `-${sorting.key}`;
  const sign = Boolean(sorting.descending) === isReversed ? 1 : -1;
  const sorted = systems.toSorted((a, b) => {
    const [x, y] = [sorting.value(a), sorting.value(b)];
    if (x == null || y == null) return (x == null) - (y == null);
    return sign * (typeof x === "string" ? x.localeCompare(y, "en", { numeric: true }) : x - y);
  });
  const heading = (column) => {
    const onclick = () => go({ ...state, sort: (column === sorting && !isReversed ? "-" : "") + column.key });
    const direction = column === sorting && (sign > 0 ? "ascending" : "descending");
    const sorter = el("button", { id: `sort-${systems[0].ranked_by}-${column.key}`, onclick }, column.title);
    return el("th", { scope: "col", class: `by-${column.key}`, "aria-sort": direction }, sorter);
  };
  return table(
    "Leaderboard",
    all.map(heading),
    sorted.map((system) => all.map((column) => column.cell(system))),
  );
}

/** What a measure rests on, such as "the mean of text (398 tests) and tables (139), from 24 documents". */
function basis(system, state) {
  if (!HAS_TESTS) return null;
  const parts = partsOf(selectTests(choiceOf(state)), system.ranked_by);
  const named = parts.map(({ label, tests }) => `${labelName(label)} (${count(tests.length, "test")})`);
  const { documents, thin } = system.standing;
  const text = `${parts.length > 1 ? "The mean of the scores" : "The score"} on ${listed(named)}, from ${count(documents, "document")}. `;
  return note(text, thin && el("strong", {}, "That is few documents: treat this order as a hint."));
}

function rankings(systems, state) {
  const least = Math.min(0.9, ...systems.map((system) => system.standing.low));
  const absent = SYSTEMS.map(({ name }) => name).filter((name) => !systems.some((system) => system.name === name));
  const title = (measure) =>
    state.label.length && measure === "headline" ? `Ranked on ${choiceName(state)}` : REPORT.measures[measure];
  return [
    [...Map.groupBy(systems, (system) => system.ranked_by)].map(([measure, group]) =>
      section(title(measure), rankingTable(group, state, least), basis(group[0], state)),
    ),
    absent.length > 0 &&
      note(`Not ranked here, since these tests read an output that they do not give: ${listed(absent)}.`),
  ];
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
