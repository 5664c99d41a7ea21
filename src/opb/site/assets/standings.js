// The tables of the ranking, which sort by any column.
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
