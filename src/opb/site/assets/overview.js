// The first view: the leaderboard, its charts and the heat map. Every score links to the tests behind it.
"use strict";

const TEXT_TABLES = { key: "text_tables", title: "Text + tables", within: RANKED.slice(0, 2) };
const MEASURES = {
  headline: { title: "Headline", within: RANKED },
  text_tables: TEXT_TABLES,
  mine: { title: "Passed", within: [] },
  [ESTIMATE]: { title: "Estimate", within: [] },
};
const FACTS = [
  {
    key: "usd_per_1000_pages",
    title: "USD / 1k pages",
    text: (usd, own) => (own.cost_estimated && usd ? "≈" : "") + usd.toFixed(2),
  },
  { key: "latency", title: "Latency", text: (seconds) => `${seconds.toFixed(seconds < 0.1 ? 3 : 2)} s` },
  { key: "refusals", title: "Refusals", text: String },
  { key: "weights", title: "Weights", text: String },
  { key: "parameters", title: "Params", text: String, order: parameterCount },
];
const KIND_TITLES = {
  tag: "More tags",
  suite: "Suites",
  family: "Families",
  type: "Test types",
  derivation: "Derivations",
};
const PART_TITLES = { cer: "Character error rate", wer: "Word error rate", order_free: "Order-free" };
const DASH = "–";

function parameterCount(text) {
  return parseFloat(text) * 1000 ** "KMBT".indexOf(text.toUpperCase().match(/[KMBT]/)?.[0]);
}

function testsLink({ label, match }, system, within, shared) {
  if (!HAS_TESTS) return address({ view: "pages", system: system.name });
  return address({ view: "tests", system: system.name, label, match, within, shared: shared ? 1 : null });
}

function standingLink(state, system) {
  return testsLink(state, system, MEASURES[system.ranked_by].within, system.ranked_by === "mine");
}

function evidence(score) {
  const interval = score.low == null ? "" : `${LEVEL} interval ${percent(score.low)} to ${percent(score.high)}; `;
  return interval + count(score.tests, "test") + (score.documents ? ` in ${count(score.documents, "document")}` : "");
}

const scoreLink = (score, href) => (score ? el("a", { href, title: evidence(score) }, percent(score.score)) : DASH);
const star = (system) => system.made_tests && el("span", { class: "star", title: "Helped to make tests" }, " ★");
const nameCell = (system) => el("th", { scope: "row" }, system.name, star(system));

function chooser(state) {
  const selected = labelCounts([]);
  for (const test of selectTests(state.match === "any" ? { label: [], within: [] } : state)) selected[test] = 1;
  const chip = (label) => {
    const chosen = state.label.includes(label);
    const tests = INDEX.labels.get(label).reduce((sum, test) => sum + selected[test], 0);
    const onclick = () =>
      go({ ...state, label: chosen ? state.label.filter((l) => l !== label) : [...state.label, label] });
    const attributes = {
      class: "chip",
      id: `chip-${label}`,
      "aria-pressed": `${chosen}`,
      disabled: !tests && !chosen,
      onclick,
    };
    return el("button", attributes, labelName(label), el("small", {}, tests.toLocaleString("en")));
  };
  const hard = REPORT.hard.map((tag) => `tag:${tag}`).filter((label) => INDEX.labels.has(label));
  const others = [...INDEX.labels.keys()].filter((label) => !hard.includes(label));
  const groups = Object.entries(KIND_TITLES).map(([kind, title]) => {
    const labels = others.filter((label) => label.startsWith(`${kind}:`));
    return labels.length > 0 && el("div", { class: "chips" }, el("h3", {}, title), labels.map(chip));
  });
  const open = document.querySelector("#more")?.open || others.some((label) => state.label.includes(label));
  return el(
    "section",
    { class: "card chooser" },
    el(
      "div",
      { class: "chips" },
      el("h2", {}, "Documents like mine"),
      hard.map(chip),
      state.label.length > 0 &&
        menu("Match", state, "match", [
          ["", "all of these"],
          ["any", "any of these"],
        ]),
      state.label.length > 0 && el("a", { href: "#" }, "Clear"),
    ),
    el("details", { id: "more", open }, el("summary", {}, "Other tags, suites and kinds of test"), groups),
  );
}

function standingCell(system, state, least) {
  const score = system.scores[system.ranked_by];
  const place = (share) => `${(100 * (share - least)) / (1 - least)}%`;
  const style = { "--low": place(score.low), "--high": place(score.high), "--score": place(score.score) };
  const interval = el("small", {}, `${percent(score.low)}–${percent(score.high)}`);
  const bar = el("span", { class: "bar", style, "aria-hidden": "true" });
  return el("div", { class: "standing" }, scoreLink(score, standingLink(state, system)), interval, bar);
}

/** Each column has a `value` to sort by and a `cell`. Scores sort from the highest, all else from the lowest. */
function columns(measure, state, least) {
  const scored = ({ key, title, within }) => ({
    key,
    title: title ?? key,
    value: (system) => system.scores[key] && -system.scores[key].score,
    cell: (system) => scoreLink(system.scores[key], testsLink(state, system, within)),
  });
  const fact = ({ key, title, text, order = (value) => value }) => ({
    key,
    title,
    value: (system) => (system[key] == null ? null : order(system[key])),
    cell: (system) => (system[key] == null ? DASH : text(system[key], system)),
  });
  const tier = (system) => el("span", { class: system.tier === 1 ? "tier first" : "tier" }, system.tier);
  return [
    fact({ key: "name", title: "System", text: (name, own) => [el("small", {}, own.rank), name, star(own)] }),
    { key: "tier", title: "Tier", value: (system) => system.tier, cell: tier },
    {
      ...scored({ ...MEASURES[measure], key: measure }),
      key: "rank",
      cell: (system) => standingCell(system, state, least),
    },
    ...(HAS_TESTS ? SCORE_COLUMNS : []).map(scored),
    ...(measure === "headline" ? [scored(TEXT_TABLES)] : []),
    ...FACTS.map(fact),
  ];
}

function rankingTable(measure, systems, state, least) {
  const all = columns(measure, state, least);
  const sorting = all.find((column) => column.key === state.sort) ?? all[2];
  const sign = state.reverse ? -1 : 1;
  const sorted = systems.toSorted((a, b) => {
    const [x, y] = [sorting.value(a), sorting.value(b)];
    if (x == null || y == null) return (x == null) - (y == null);
    return sign * (typeof x === "string" ? x.localeCompare(y) : x - y);
  });
  const heading = (column) => {
    const reverse = column === sorting && !state.reverse ? 1 : null;
    const onclick = () => go({ ...state, sort: column.key, reverse });
    const highestFirst = (column.key === "rank" || column.key in systems[0].scores) === !state.reverse;
    const direction = column === sorting && (highestFirst ? "descending" : "ascending");
    const button = el("button", { id: `sort-${measure}-${column.key}`, onclick }, column.title);
    return el("th", { scope: "col", class: `by-${column.key}`, "aria-sort": direction }, button);
  };
  const row = (system) =>
    el(
      "tr",
      {},
      all.map((column, i) => el(i ? "td" : "th", { scope: !i && "row" }, column.cell(system))),
    );
  return table("Leaderboard", all.map(heading), el("tbody", {}, sorted.map(row)));
}

function selectionNote(state, systems) {
  const score = systems[0].scores.mine;
  const omitted = selectTests(state).length - score.tests;
  const absent = SYSTEMS.filter(({ name }) => !systems.some((system) => system.name === name));
  return note(
    `The share of passes on ${count(score.tests, "test")} in ${count(score.documents, "document")}. `,
    score.thin && el("strong", {}, "A thin slice: treat this order as a hint. "),
    omitted > 0 && `It leaves out ${count(omitted, "test")} that not every system can take. `,
    absent.length > 0 && `Without the outputs for them: ${absent.map((system) => system.name).join(", ")}.`,
  );
}

function rankings(systems, state) {
  const least = Math.min(0.9, ...systems.map((system) => system.scores[system.ranked_by].low));
  const chosen = state.label.map(labelName).join(state.match === "any" ? " or " : " and ");
  return [...Map.groupBy(systems, (system) => system.ranked_by)].map(([measure, group]) =>
    section(
      REPORT.measures[measure] ?? `Ranked on ${chosen}`,
      measure === "mine" && selectionNote(state, group),
      rankingTable(measure, group, state, least),
    ),
  );
}

function charts(systems, state) {
  const peers = systems.filter((system) => system.ranked_by === systems[0].ranked_by);
  const { title } = MEASURES[systems[0].ranked_by];
  const linkOf = (system) => standingLink(state, system);
  const drawn = [
    chart(peers, "usd_per_1000_pages", `${title} against price`, "USD per 1,000 pages", linkOf),
    chart(peers, "latency", `${title} against latency`, "seconds a page", linkOf),
  ].filter(Boolean);
  if (!drawn.length) return null;
  const legend = note(
    `Bars are ${LEVEL} intervals. On the dashed frontier, no system is both better and cheaper, or faster.`,
    peers.length < systems.length && " Systems without a headline are not drawn.",
  );
  return section("What it costs", el("div", { class: "charts" }, drawn), legend);
}

function heatMap(title, kind) {
  const labels = Object.keys(SYSTEMS[0].slices).filter((label) => label.startsWith(kind));
  if (!labels.length) return null;
  const cell = (system, label) => {
    const score = system.slices[label];
    if (!score) return el("td", {}, DASH);
    const link = scoreLink(score, testsLink({}, system, [label]));
    link.append(el("sup", {}, score.thin && "*", score.unsupported > 0 && "†"));
    return el("td", { class: "heat", style: { "--share": score.score } }, link);
  };
  const rows = SYSTEMS.map((system) =>
    el(
      "tr",
      {},
      nameCell(system),
      labels.map((label) => cell(system, label)),
    ),
  );
  const legend = `Shares of passes. * a thin slice: too few documents to trust. † leaves out tests of an output that the system cannot give.`;
  return section(title, table(title, ["System", ...labels.map(labelName)], el("tbody", {}, rows)), note(legend));
}

const scorerName = (scorer) => (scorer === ESTIMATE ? "reference-free (an estimate)" : scorer);

function besideTables() {
  const scorers = [...new Set(SYSTEMS.flatMap((system) => Object.keys(system.extra_scorers)))];
  return scorers.map((scorer) => {
    const graded = SYSTEMS.filter((system) => system.extra_scorers[scorer]);
    const parts = [...new Set(graded.flatMap((system) => Object.keys(system.extra_scorers[scorer].parts)))];
    const row = (system) => {
      const result = system.extra_scorers[scorer];
      const link = el("a", { href: address({ view: "pages", system: system.name, scorer }) }, percent(result.score));
      const cells = [link, result.pages, ...parts.map((part) => result.parts[part]?.toFixed(3) ?? DASH)];
      return el(
        "tr",
        {},
        nameCell(system),
        cells.map((cell) => el("td", {}, cell)),
      );
    };
    const headings = ["System", "Score", "Pages", ...parts.map((part) => PART_TITLES[part] ?? labelName(part))];
    const title = `${HAS_TESTS ? "Beside the ranking" : "In parts"}: ${scorerName(scorer)}`;
    const flattered = graded
      .filter((system) => system.extra_scorers[scorer].parts.self_graded > 0)
      .map((system) => system.name);
    const warning =
      flattered.length > 0 && note(`Read by a relative of itself, so likely too high: ${flattered.join(", ")}.`);
    return section(title, table(title, headings, el("tbody", {}, graded.map(row))), warning);
  });
}

function unranked() {
  const item = (run) => el("li", {}, el("strong", {}, run.name), `: ${run.reason}. `, el("code", {}, run.command));
  return BOARD.unranked.length > 0 && section("Not ranked", el("ul", {}, BOARD.unranked.map(item)));
}

function undrawnNote() {
  const text = `To be quick, this report left ${count(REPORT.undrawn, "picture")} undrawn. For all of them, run `;
  return REPORT.undrawn > 0 && note(text, el("code", {}, REPORT.command));
}

function method() {
  const parts = BOARD.groups.length ? BOARD.groups : RANKED.filter((label) => INDEX.labels.has(label)).map(labelName);
  const headline = `The headline is the mean of the scores on ${parts.join(", ")}. Each is a share of yes/no tests passed.`;
  return section(
    "How to read this",
    note(
      HAS_TESTS ? headline : "These pages have no tests, so the order rests on an estimate made without ground truth.",
    ),
    note(`Intervals are ${LEVEL} intervals from resampling documents, since one document's tests fail together.`),
    note(REPORT.tierRule),
    note("★ marks a system that helped to make the published dataset's tests. ≈ marks an estimated price."),
    undrawnNote(),
  );
}

function overview(state) {
  if (!SYSTEMS.length) return [el("h1", {}, "No run can be ranked"), unranked()];
  const systems = !state.label.length ? SYSTEMS : selectTests(state).length ? rerank(state) : [];
  const size = [count(SYSTEMS.length, "system"), count(BOARD.pages, "page"), count(INDEX.pageOf.length, "test")];
  return [
    el("h1", {}, "Which parser handles documents like yours?"),
    el("p", { class: "lead" }, [BOARD.dataset, ...size, `version ${BOARD.benchmark_version}`].join(" · ")),
    HAS_TESTS && chooser(state),
    systems.length ? rankings(systems, state) : note("No test matches this choice."),
    heatMap("Hard slices", "tag:"),
    systems.length > 0 && charts(systems, state),
    heatMap("Suites", "suite:"),
    besideTables(),
    unranked(),
    method(),
  ];
}
