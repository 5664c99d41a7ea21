// The lists of tests and of pages.
"use strict";

const LIST_LENGTH = 40;
const failsEverywhere = (test) => INDEX.results.every((results) => results[test] !== PASS);
const FILTERS = {
  "": ["failed", (own) => own === FAIL],
  passed: ["passed", (own) => own === PASS],
  all: ["all", (own) => own !== UNSUPPORTED],
  flipped: ["where the two differ", (own, other) => [own, other].sort().join("") === FAIL + PASS],
  suspects: ["failed by every system", (own, _, test) => own !== PASS && failsEverywhere(test)],
};

/** The system looked at, and the one beside it if there is one. */
function chosenSystems(state) {
  const first = systemNamed(state.system) ?? SYSTEMS[0];
  const second = systemNamed(state.other);
  return second && second !== first ? [first, second] : [first];
}

function listedTests(state) {
  const [own, other = own] = chosenSystems(state);
  const [, keep] = FILTERS[state.show ?? ""] ?? FILTERS[""];
  const takenByAny = (test) => INDEX.results.some((results) => results[test] !== UNSUPPORTED);
  return selectTests(state).filter(
    (test) => keep(resultOf(own, test), resultOf(other, test), test) && takenByAny(test),
  );
}

function systemMenus(state) {
  const [own] = chosenSystems(state);
  return [
    menu("System", { ...state, system: own.name }, "system", systemOptions()),
    SYSTEMS.length > 1 && menu("Beside", state, "other", [["", "none"], ...systemOptions()]),
  ];
}

function badge(result) {
  const text = { [PASS]: "pass", [FAIL]: "fail", [UNSUPPORTED]: "unsupported" }[result];
  return el("span", { class: `badge ${text}` }, text);
}

/** One stretch of a list, with links to the others. */
async function paged(state, items, row) {
  const from = Math.max(0, Number(state.from) || 0);
  const to = Math.min(from + LIST_LENGTH, items.length);
  const rows = await Promise.all(items.slice(from, to).map(row));
  const link = (start, text) => el("a", { class: "button", href: address({ ...state, from: start }) }, text);
  const pager = el(
    "div",
    { class: "toolbar" },
    from > 0 && link(from - LIST_LENGTH, "← Earlier"),
    note(items.length ? `${from + 1}–${to} of ${items.length.toLocaleString("en")}` : "Nothing to show here."),
    to < items.length && link(to, "Later →"),
  );
  return [
    el(
      "ol",
      { class: "list" },
      rows.map((content) => el("li", {}, content)),
    ),
    pager,
  ];
}

/** A test: what it wants, and how each chosen system did. */
async function testSummary(test, systems) {
  const page = INDEX.pageOf[test];
  const place = test - INDEX.pages[page].first;
  const [tests, ...outputs] = await Promise.all([
    loadTests(page),
    ...systems.map((system) => loadOutput(system, page)),
  ]);
  const verdict = (system, i) =>
    el(
      "span",
      { class: "verdict" },
      badge(resultOf(system, test)),
      systems.length > 1 && el("b", {}, system.name),
      outputs[i].why[place],
    );
  const wanted = tests[place].wanted ?? "(the dataset was not at hand)";
  return [
    el("span", { class: "wanted" }, wanted),
    systems.map(verdict),
    el("small", {}, `${INDEX.pages[page].id} · ${tests[place].id}`),
  ];
}

async function testsView(state) {
  const systems = chosenSystems(state);
  const slice = [
    state.label.map(labelName).join(state.match === "any" ? " or " : " and "),
    state.within.map(labelName).join(", "),
  ];
  const share = shareOf(systems[0], selectTests(state));
  const suspects = state.show === "suspects";
  const filters = Object.entries(FILTERS).filter(([key]) => key !== "flipped" || systems.length > 1);
  const row = async (test) =>
    el("a", { href: address({ ...state, view: "page", test }) }, await testSummary(test, systems));
  const passes = share
    ? `${systems[0].name} passes ${percent(share.score)}% of ${count(share.tests, "test")}`
    : "No tests";
  return [
    el("h1", {}, suspects ? "Tests that every system fails" : `Tests: ${slice.filter(Boolean).join("; ") || "all"}`),
    el(
      "p",
      { class: "lead" },
      suspects ? "Either they are hard, or their gold is wrong: check each against its page." : passes,
    ),
    el(
      "div",
      { class: "toolbar" },
      systemMenus(state),
      menu(
        "Show",
        state,
        "show",
        filters.map(([key, [text]]) => [key, text]),
      ),
    ),
    await paged(state, listedTests(state), row),
  ];
}

const testsOfPage = (page) => Array.from({ length: INDEX.pages[page].tests }, (_, i) => INDEX.pages[page].first + i);

/** The ways of scoring a page: by its tests, and by each scorer beside them. */
function pageScorers(system) {
  const beside = Object.entries(INDEX.extra[system.index]).map(([scorer, scores]) => [scorer, (page) => scores[page]]);
  return new Map([...(HAS_TESTS ? [["tests", (page) => shareOf(system, testsOfPage(page))?.score]] : []), ...beside]);
}

function pageScores(system, page) {
  const scores = [...pageScorers(system)].map(([scorer, scoreOf]) => [scorerName(scorer), scoreOf(page)]);
  return scores
    .filter(([, score]) => score != null)
    .map(([name, score]) => `${name} ${percent(score)}`)
    .join(" · ");
}

/** From the worst. Pages without a score come last. */
function listedPages(state) {
  const scorers = pageScorers(chosenSystems(state)[0]);
  const scoreOf = scorers.get(state.scorer) ?? [...scorers.values()][0];
  const scores = INDEX.pages.map((_, page) => scoreOf(page) ?? 2);
  return [...scores.keys()].sort((a, b) => scores[a] - scores[b]);
}

async function pagesView(state) {
  const systems = chosenSystems(state);
  const scorers = [...pageScorers(systems[0]).keys()].map((scorer) => [scorer, scorerName(scorer)]);
  const row = (page) =>
    el(
      "a",
      { href: address({ ...state, view: "page", page }) },
      el("span", { class: "wanted" }, INDEX.pages[page].id),
      systems.map((system) => el("span", { class: "verdict" }, el("b", {}, system.name), pageScores(system, page))),
    );
  return [
    el("h1", {}, "Pages, from the worst"),
    el("div", { class: "toolbar" }, systemMenus(state), scorers.length > 1 && menu("By", state, "scorer", scorers)),
    await paged(state, listedPages(state), row),
  ];
}
