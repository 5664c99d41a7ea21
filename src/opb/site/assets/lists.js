// The lists of tests and of pages, and searching.
"use strict";

const LIST_LENGTH = 40;
const FOUND_SHOWN = 8; // of each kind, in a search
const SEARCHED_AT_ONCE = 10_000; // outputs: in a larger report, a search reads one system's
const FILTERS = new Map([
  ["", ["failures", (test, own) => resultOf(own, test) === FAIL]],
  ["passed", ["passes", (test, own) => resultOf(own, test) === PASS]],
  ["all", ["all tests", () => true]],
  ["flipped", ["where the two differ", differ]],
]);

function differ(test, ...systems) {
  const [ours, theirs] = systems.map((system) => creditOf(system, test));
  return ours !== theirs && systems.every((system) => resultOf(system, test) !== UNSUPPORTED);
}

/** Two systems can differ only while there are two. */
function shownFilter(state) {
  const isPossible = FILTERS.has(state.show) && (state.show !== "flipped" || chosenSystems(state).length > 1);
  return isPossible ? state.show : "";
}

const folded = (text) => text.normalize("NFKC").toLowerCase();

/** Whether a text has each of the words searched for. */
function matcher(query) {
  const sought = folded(query).split(/\s+/);
  return (text) => ((own) => sought.every((word) => own.includes(word)))(folded(text));
}

async function listedTests(state) {
  const [own, other = own] = chosenSystems(state);
  const [, keep] = FILTERS.get(shownFilter(state));
  const tests = [...selectTests(state)].filter((test) => keep(test, own, other));
  if (INDEX.credits[own.index]) tests.sort((a, b) => creditOf(own, a) - creditOf(own, b));
  if (!state.q) return tests;
  const [about, matches] = [(await loadEveryPage("tests")).flat(), matcher(state.q)];
  const text = (test, { id, wanted = "", latex = "" }) =>
    `${INDEX.pages[INDEX.pageOf[test]].id} ${id} ${wanted} ${latex}`;
  return tests.filter((test) => matches(text(test, about[test])));
}

function systemMenus(state, withOther = true) {
  const [own, other] = chosenSystems(state);
  const settled = { ...state, system: own.name, other: other?.name, show: shownFilter(state) };
  const others = systemOptions().filter(([name]) => name !== own.name);
  return [
    menu("Parser", settled, "system", systemOptions()),
    withOther && others.length > 0 && menu("Beside", settled, "other", [["", "none"], ...others]),
  ];
}

function searchBox(state, hint) {
  const box = el("input", {
    id: "search",
    type: "search",
    value: state.q,
    placeholder: hint,
    "aria-label": hint,
    dir: "auto",
  });
  const search = (event) => (event.preventDefault(), go({ ...state, from: null, q: box.value.trim() }));
  box.addEventListener("input", (event) => state.q && !box.value && search(event));
  return el("form", { role: "search", onsubmit: search }, box, button({ type: "submit", id: "find" }, "Search"));
}

/** Both buttons are always there, so that neither moves under the pointer. */
function stepButtons(previous, next) {
  const step = (id, to, ...content) =>
    el(
      "a",
      { id, class: "button", role: "link", tabindex: 0, href: to && address(to), "aria-disabled": !to && "true" },
      content,
    );
  return [step("previous", previous, "Previous", keyHint("k")), step("next", next, "Next", keyHint("j"))];
}

const list = (rows) =>
  el(
    "ol",
    { class: "list" },
    rows.map((content) => el("li", {}, content)),
  );

/** One stretch of a list, with buttons to the others. */
async function paged(state, items, row, nothing) {
  if (!items.length) return note(nothing);
  const from = Math.max(0, Math.min(Math.floor(state.from) || 0, items.length - 1));
  const to = Math.min(from + LIST_LENGTH, items.length);
  const [earlier, later] = [
    from > 0 && { ...state, from: Math.max(0, from - LIST_LENGTH) },
    to < items.length && { ...state, from: to },
  ];
  return [
    toolbar(
      items.length > LIST_LENGTH && stepButtons(earlier, later),
      note(`${from + 1} to ${to} of ${figure(items.length)}`),
    ),
    list(await Promise.all(items.slice(from, to).map(row))),
    later && toolbar(el("a", { class: "button", href: address(later) }, "More")),
  ];
}

async function testsView(state) {
  const [systems, show] = [chosenSystems(state), shownFilter(state)];
  const slice = [
    choiceName(state),
    ...state.within.map(labelName),
    state.family && plainName(state.family),
    state.type && labelName(`type:${state.type}`),
  ];
  const tests = selectTests(state);
  const standing = (system) => {
    const share = shareOf(system, tests);
    if (!share) return `${system.name} takes none of these tests. `;
    const isOneScore = state.within.length || state.family || state.type; // else the share would pass for its headline
    return `${system.name}${isOneScore ? ` scores ${percent(share.score)} here` : ""}: ${passes(share)}. `;
  };
  const kindMenu = (title, kind, among) => {
    const labels = labelsOfKind(kind).filter(
      (label) => labelValue(label) === state[kind] || withLabel(among, label).length,
    );
    return menu(title, state, kind, [["", "all"], ...labels.map((label) => [labelValue(label), labelName(label)])]);
  };
  const scorers = labelsOfKind("scorer").map((label) => [
    labelValue(label) === BOARD.scorer ? "" : labelValue(label),
    labelName(label),
  ]);
  const filters = [...FILTERS]
    .filter(([key]) => key !== "flipped" || systems.length > 1)
    .map(([key, [text]]) => [key, text]);
  const isSliced = slice.some(Boolean);
  return [
    el("h1", {}, isSliced ? `Tests: ${slice.filter(Boolean).join(", ")}` : "Tests"),
    el(
      "p",
      { class: "lead" },
      systems.map(standing),
      isSliced && link({ ...state, label: [], within: [], family: null, type: null, from: null }, "Clear the filters"),
      !isSliced && !state.scorer && link(systemAddress(systems[0], state), "How its ranked score is made up"),
    ),
    toolbar(
      searchBox(state, "A word, a page or a test's id"),
      systemMenus(state),
      menu("Show", { ...state, show }, "show", filters),
      scorers.length > 1 && menu("Scorer", { ...state, family: null, type: null, within: [] }, "scorer", scorers),
      kindMenu("Family", "family", selectTests({ ...state, family: null })),
      kindMenu("Type", "type", selectTests({ ...state, type: null })),
    ),
    await paged(
      state,
      await listedTests(state),
      (test) => testRow(test, systems, state),
      `No ${show === "" ? "failure" : "test"} matches this choice.`,
    ),
  ];
}

/** The ways of scoring a page, each of which gives a `score` or null: by each scorer's tests, and by the other scorers. */
function pageScorers(system) {
  const byTests = (label) => [labelValue(label), (page) => shareOf(system, withLabel(testsOfPage(page), label))];
  const beside = ([scorer, scores]) => [scorer, (page) => (scores[page] == null ? null : { score: scores[page] })];
  return new Map([
    ...(HAS_TESTS ? labelsOfKind("scorer").map(byTests) : []),
    ...Object.entries(INDEX.extra[system.index]).map(beside),
  ]);
}

function pageScores(system, page) {
  const text = ([scorer, scoreOf]) => {
    const own = scoreOf(page);
    if (!own?.tests) return own && `${plainName(scorer)} ${percent(own.score)}`;
    return `${plainName(scorer)} ${percent(own.score)} (${passes(own)})`;
  };
  return [...pageScorers(system)].map(text).filter(Boolean).join(" · ") || "no score";
}

/** From the worst. Unless one scorer is asked for, a page without tests stands by the next score that it has. */
function listedPages(state) {
  const scorers = pageScorers(chosenSystems(state)[0]);
  const asked = scorers.has(state.by) ? [scorers.get(state.by)] : [...scorers.values()];
  const scores = INDEX.pages.map((_, page) => asked.map((scoreOf) => scoreOf(page)).find(Boolean) ?? { score: 2 });
  const failures = (page) => scores[page].tests - scores[page].passed || 0;
  const matches = matcher(state.name ?? "");
  return [...scores.keys()]
    .filter((page) => matches(`${INDEX.pages[page].id} ${INDEX.documents[INDEX.pages[page].document]}`))
    .sort((a, b) => scores[a].score - scores[b].score || failures(b) - failures(a));
}

function pageRow(page, systems, state) {
  const scores = (system) =>
    el("span", { class: "verdict" }, SYSTEMS.length > 1 && el("b", {}, system.name), pageScores(system, page));
  const { id } = INDEX.pages[page];
  return link(
    { ...state, view: "page", from: null, page: id },
    el("span", { class: "wanted" }, id),
    systems.map(scores),
  );
}

async function pagesView(state) {
  const systems = chosenSystems(state);
  const scorers = [...pageScorers(systems[0]).keys()].map((scorer) => [scorer, plainName(scorer)]);
  return [
    el("h1", {}, `Pages, from the worst for ${systems[0].name}`),
    toolbar(
      searchBox(state, "The name of a page or document"),
      systemMenus(state),
      scorers.length > 1 && menu("By", state, "by", [["", "its first score"], ...scorers]),
    ),
    await paged(
      state,
      listedPages({ ...state, name: state.q }),
      (page) => pageRow(page, systems, { ...state, q: null }),
      "No page has such a name.",
    ),
  ];
}

const writtenForm = (output) => (output.markdown == null ? "html" : "markdown");

/** Where an output's text, outside its tags, has the words searched for, one after the other. */
function findIn(output, query) {
  const escaped = query
    .split(/\s+/)
    .map((word) => word.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&").replaceAll("&", "&(?:amp;)?"));
  const source = output[writtenForm(output)] ?? "";
  const text = (output.searched ??= source.replace(new RegExp(TAG, "g"), (tag) => " ".repeat(tag.length)));
  const found = new RegExp(escaped.join("[\\s*_|]+"), "iu").exec(text);
  return found && [found.index, found.index + found[0].length];
}

async function foundInOutputs(systems, query) {
  const search = async (system) =>
    (await loadEveryPage(`run${system.index}`)).map((output, page) => ({
      system,
      output,
      page,
      at: findIn(output, query),
    }));
  return [
    ...Map.groupBy(
      (await Promise.all(systems.map(search))).flat().filter(({ at }) => at),
      ({ page }) => page,
    ).values(),
  ];
}

async function searchView(state) {
  const box = searchBox(state, "A name or a word");
  if (!state.q)
    return [
      el("h1", {}, "Search"),
      el("p", { class: "lead" }, "Pages by name, tests by what they want, and outputs by what they say."),
      toolbar(box),
    ];
  const isSmall = SYSTEMS.length * INDEX.pages.length <= SEARCHED_AT_ONCE;
  const systems = isSmall && !state.system ? SYSTEMS : chosenSystems(state).slice(0, 1);
  const asked = { system: systems[0].name, q: state.q };
  const found = async (title, items, row, all) =>
    section(
      `${title}: ${figure(items.length)}`,
      list(await Promise.all(items.slice(0, FOUND_SHOWN).map(row))),
      items.length > FOUND_SHOWN && note(link(all, `All ${figure(items.length)}`)),
    );
  const outputRow = (hits) => {
    const { system, output, page, at } = hits[0];
    const [text, id] = [output.searched, INDEX.pages[page].id];
    const snippet = el(
      "bdi",
      {},
      text.slice(Math.max(0, at[0] - 80), at[0]),
      el("mark", {}, text.slice(...at)),
      text.slice(at[1], at[1] + 80),
    );
    const where = el("small", {}, `in the output of ${listed(hits.map((hit) => hit.system.name))}`);
    return link(
      { view: "page", page: id, system: system.name, q: state.q },
      el("span", { class: "wanted" }, id),
      el("span", { class: "verdict" }, snippet),
      where,
    );
  };
  const outputs = async () =>
    paged(state, await foundInOutputs(systems, state.q), outputRow, "No output has these words.");
  const allTests = { view: "tests", show: "all", ...asked };
  return [
    el("h1", {}, "Search"),
    toolbar(
      box,
      menu("Parser", { ...state, system: state.system ?? (isSmall ? "" : systems[0].name) }, "system", [
        ...(isSmall ? [["", "all"]] : []),
        ...systemOptions(),
      ]),
    ),
    await found(
      "Pages",
      listedPages({ ...asked, name: state.q }),
      (page) => pageRow(page, systems.slice(0, 1), { system: asked.system }),
      { view: "pages", ...asked },
    ),
    HAS_TESTS &&
      (await found(
        "Tests",
        await listedTests(allTests),
        (test) => testRow(test, systems.slice(0, 1), allTests),
        allTests,
      )),
    section("Outputs", lazily(outputs)),
  ];
}
