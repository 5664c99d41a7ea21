// One test, with its place on the page and in the output; and one page, with every system's score and output.
"use strict";

function pageNumbered(id) {
  const number = INDEX.pages.findIndex((page) => page.id === id);
  if (number < 0) throw new Error(`This report has no page "${id ?? ""}".`);
  return number;
}

async function testNumbered({ page, test: id, scorer = BOARD.scorer }) {
  const number = pageNumbered(page);
  const about = await loadTests(number);
  const test = withLabel(testsOfPage(number), `scorer:${scorer}`).find((own) => about[placeOnPage(own)].id === id);
  if (test == null)
    throw new Error(`The page "${page}" has no test "${id ?? ""}". It may have been dropped, or changed by a rebuild.`);
  return test;
}

/**
 * An output in each of its forms. `verdict` may hold the scorer's place in it, or the pairs that the scorer matched.
 * A place that cannot be seen in the rendered output, such as an empty cell, is shown in the source.
 */
async function outputPane(system, output, { verdict = {}, sought, caption, side = 0 }) {
  const { place, pairs } = verdict;
  const form = output[place?.output] != null && place.output !== "blocks" ? place.output : writtenForm(output);
  const text = output[form];
  const stretch = place?.output === form ? unitsOf(text ?? "", place) : sought && findIn(output, sought);
  const nothing =
    !text?.trim() && note(text == null ? "There is no text output for this page." : "The output is empty.");
  const forms = {
    ...(pairs && { Pairs: () => pairsList(pairs) }),
    Rendered: () => nothing || rendered(output.html ?? "", (root) => stretch && markPlace(root, text, form, stretch)),
    Source() {
      const source = nothing || sourceOf(text);
      if (stretch && !nothing) markStretch(source, stretch[0], Math.max(stretch[1], stretch[0] + 1));
      return source;
    },
  };
  const content = el("div", { class: "output", tabindex: 0, role: "region", "aria-label": `Output of ${system.name}` });
  const tabs = Object.keys(forms).map((name) =>
    button({ id: `tab-${side}-${name}`, class: "chip", onclick: () => choose(name) }, name),
  );
  const open = async (name) => {
    refill(content, await forms[name]());
    tabs.forEach((own) => own.setAttribute("aria-pressed", own.textContent === name));
    revealMark(content);
  };
  const choose = (name) => ((chosenTab = name), open(name));
  await open(Object.hasOwn(forms, chosenTab) ? chosenTab : Object.keys(forms)[0]);
  if (stretch && !nothing && !content.querySelector("mark")) await open("Source");
  const title = el("figcaption", {}, el("b", {}, system.name, star(system)), tabs);
  return el(
    "figure",
    { class: "card pane" },
    title,
    caption,
    whenLaidOut(content, () => revealMark(content)),
  );
}

let chosenTab; // which stays while the reader steps from test to test

/** A link to the list that led here, and buttons to the neighbours in it. */
async function stepper(back, title, items, current, addressOf) {
  const place = items.indexOf(current);
  const neighbours = [items[place - 1], items[place + 1]].map((item) => item != null && addressOf(item));
  const from = place < LIST_LENGTH ? null : place - (place % LIST_LENGTH);
  return [
    stepButtons(...(await Promise.all(neighbours))),
    note(
      place >= 0 && `${figure(place + 1)} of ${figure(items.length)} in `,
      link({ ...back, test: null, page: null, list: null, from }, title),
    ),
  ];
}

async function testSteps(state, test) {
  const to = (other) => testAddress(state, other);
  if (state.list === "review")
    return stepper({ ...state, view: "review" }, "the tests to review", listedSuspects(state), test, to);
  if (state.list === "page") {
    const tests = testsOfPage(INDEX.pageOf[test]);
    const [buttons] = await stepper({}, "", tests, test, to);
    return [buttons, note(`${placeOnPage(test) + 1} of ${tests.length} on this page`)];
  }
  return stepper({ ...state, view: "tests" }, "this list", await listedTests(state), test, to);
}

/** From the gold, or from the scorer's pairs, or else from where its text was found in the page's text layer. */
async function placesOf(test, page, verdict) {
  const { id, places } = await aboutTest(test);
  const paired = (verdict.pairs ?? []).filter((pair) => pair.box && pair.score < 1).map((pair) => pair.box);
  if (paired.length || places) return paired.length ? paired : places;
  const found = IN_REVIEW ? GOLD.places : page.places ? await load(`pictures/${page.places}-places`) : {};
  return Object.hasOwn(found, id) ? found[id] : [];
}

async function testView(state) {
  const test = await testNumbered(state);
  const [number, page] = [INDEX.pageOf[test], INDEX.pages[INDEX.pageOf[test]]];
  const systems = chosenSystems({ ...state, system: state.system ?? likeliestWitness(test)?.name });
  const outputs = await Promise.all(systems.map((system) => loadOutput(system, number)));
  const verdicts = await Promise.all(systems.map((system) => verdictOf(system, test)));
  const places = await placesOf(test, page, verdicts[0]);
  const layer = blockLayer(
    systems,
    outputs,
    verdicts.map(({ place }) => place?.output === "blocks" && place),
  );
  const remark = !places.length && "This test has no known place on the page.";
  const shownAs = (system) =>
    el(
      "a",
      {
        href: address({ ...state, system: systems[0].name, other: system.name }),
        title: "Put its output beside the first",
      },
      system.name,
    );
  const about = [
    capital(labelName(labelOf("type", test))),
    " · ",
    link({ view: "page", page: page.id, system: state.system, other: state.other }, page.id),
    isReviewed(test) && " · reviewed",
  ];
  const lines = systems.map((system) => verdictLine(system, test, { named: true, inFull: true }));
  const panes = systems.map((system, side) => outputPane(system, outputs[side], { verdict: verdicts[side], side }));
  return el(
    "div",
    { class: "screen" },
    toolbar(
      await testSteps(state, test),
      el("span", { class: "menus" }, systemMenus({ ...state, system: systems[0].name })),
    ),
    el(
      "div",
      { class: "card test", tabindex: 0 },
      el("p", { class: "eyebrow" }, about),
      el("h1", { class: "wanted" }, await wantedText(test, !verdicts.some((verdict) => verdict.equations?.found))),
      await Promise.all(lines),
    ),
    el(
      "div",
      { class: "stage" },
      await picturePane(page, { places, layer, remark, showBlocks: labelOf("family", test) === "family:layout" }),
      el("div", { class: "outputs" }, await Promise.all(panes)),
      el(
        "aside",
        { class: "card side" },
        IN_REVIEW && reviewPanel(systems[0], page, (await aboutTest(test)).id, outputs[0]),
        el(
          "div",
          { class: "everyone" },
          el("h2", {}, "Every parser"),
          lazily(() => everyVerdict(test, shownAs)),
          reviewNote(),
        ),
      ),
    ),
  );
}

/** The page's tests, those that the chosen systems fail first. */
async function pageTests(number, systems, state) {
  const failures = (test) => sum(systems, (system) => resultOf(system, test) === FAIL);
  const row = async (test) => {
    const own = await testRow(test, systems, { system: systems[0].name, other: state.other, list: "page" });
    const passes = sum(SYSTEMS, (system) => resultOf(system, test) === PASS);
    own.lastChild.textContent = `${labelName(labelOf("type", test))} · passed by ${passes} of ${count(SYSTEMS.length, "parser")}`;
    return own;
  };
  return list(
    await Promise.all(
      testsOfPage(number)
        .sort((a, b) => failures(b) - failures(a))
        .map(row),
    ),
  );
}

async function pageView(state) {
  const number = pageNumbered(state.page);
  const [page, systems] = [INDEX.pages[number], chosenSystems(state)];
  const outputs = await Promise.all(systems.map((system) => loadOutput(system, number)));
  const pane = async (system) =>
    outputPane(system, await loadOutput(system, number), {
      sought: state.q,
      side: system.index,
      caption: note(pageScores(system, number)),
    });
  const to = (other) => ({ ...state, page: INDEX.pages[other].id });
  const others = SYSTEMS.filter((system) => !systems.includes(system));
  return [
    toolbar(
      await stepper({ ...state, view: "pages", q: null }, "pages, from the worst", listedPages(state), number, to),
      el("span", { class: "menus" }, systemMenus(state)),
    ),
    el("h1", {}, page.id),
    el(
      "div",
      { class: "spread" },
      await picturePane(page, { layer: blockLayer(systems, outputs, []) }),
      el(
        "div",
        {},
        IN_REVIEW && el("div", { class: "card side" }, reviewPanel(systems[0], page, null, outputs[0])),
        el(
          "div",
          { class: "panes" },
          await Promise.all(systems.map(pane)),
          others.map((system) => lazily(() => pane(system))),
        ),
        page.tests > 0 &&
          section(
            `${count(page.tests, "test")}, with the verdicts of ${listed(systems.map(({ name }) => name))}`,
            await pageTests(number, systems, state),
          ),
      ),
    ),
    systems.map((system) => comparison(system, page)),
  ];
}
