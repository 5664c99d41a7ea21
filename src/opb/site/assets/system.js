// One system: how its score is made up, and where it loses its points, the costliest kind of failure first.
"use strict";

const PAGES_SHOWN = 5;

const pointsLost = (system, tests, weights) => sum(tests, (test) => weights[test] * (1 - creditOf(system, test)));

function scoreParts(system, parts, state) {
  const part = ({ label, tests }) => {
    const share = shareOf(system, tests);
    const to = { view: "tests", system: system.name, within: [label], ...choiceOf(state) };
    const facts = [el("small", {}, capital(labelName(label))), el("strong", {}, percent(share.score))];
    return el("a", { class: "card part", href: address(to) }, facts, el("small", {}, passes(share)));
  };
  return el("div", { class: "parts" }, parts.map(part));
}

async function failureKinds(system, rival, tests, weights, state) {
  const kinds = labelsOfKind("type").map((label) => {
    const own = withLabel(tests, label);
    return {
      label,
      own,
      failed: own.filter((test) => resultOf(system, test) === FAIL),
      lost: pointsLost(system, own, weights),
    };
  });
  const costliest = kinds
    .filter(({ failed }) => failed.length)
    .sort((a, b) => b.lost - a.lost || b.failed.length - a.failed.length);
  const row = async ({ label, own, failed, lost }) => {
    const type = labelValue(label);
    const example = failed.find((test) => rival && resultOf(rival, test) === PASS) ?? failed[0];
    const theirs = rival && lost > 0 && ` · ${rival.name} loses ${percent(pointsLost(rival, own, weights))}`;
    return link(
      { view: "tests", system: system.name, type, ...choiceOf(state) },
      el(
        "span",
        { class: "kind" },
        el("span", { class: "wanted" }, TYPES.get(type)?.[1] ?? capital(plainName(type))),
        lost > 0
          ? [
              el("span", { class: "loss", style: { "--share": lost / costliest[0].lost } }),
              el("strong", {}, `${percent(lost)} points`),
            ]
          : el("small", {}, "not ranked"),
      ),
      el("small", {}, `fails ${figure(failed.length)} of ${count(shareOf(system, own).tests, "test")}`, theirs),
      el(
        "span",
        { class: "verdict instance" },
        `On ${INDEX.pages[INDEX.pageOf[example]].id}: `,
        await reason(await verdictOf(system, example)),
      ),
    );
  };
  return costliest.length ? list(await Promise.all(costliest.map(row))) : note("It fails none of these tests.");
}

function costliestPages(system, weights) {
  const losses = INDEX.pages.map((_, page) => pointsLost(system, testsOfPage(page), weights));
  const pages = [...losses.keys()].filter((page) => losses[page] > 0).sort((a, b) => losses[b] - losses[a]);
  const row = (page) =>
    fill(pageRow(page, [system], { system: system.name }), {}, [
      el("small", {}, `costs ${percent(losses[page])} points`),
    ]);
  const all = note(link({ view: "pages", system: system.name }, "All pages, from the worst"));
  return pages.length > 0 && section("Its costliest pages", list(pages.slice(0, PAGES_SHOWN).map(row)), all);
}

async function systemView(state) {
  const [{ name }, { systems }] = [chosenSystems(state)[0], rankingOf(state)];
  const system = systems.find((each) => each.name === name);
  const menus = toolbar(systemMenus(state, false));
  if (!system) return [el("h1", {}, `${name} cannot take these tests`), menus];
  const measure = state.measure === "text_tables" && system.scores.text_tables ? state.measure : system.ranked_by;
  const standing = measure === system.ranked_by ? system.standing : system.scores[measure];
  const tests = selectTests(choiceOf(state));
  const parts = partsOf(tests, measure);
  const weights = weightsOf(system, parts);
  const peers = systems.filter((each) => each.ranked_by === system.ranked_by);
  const rival = peers.find((each) => each !== system);
  const gap =
    system.gap &&
    measure === system.ranked_by &&
    `That is ${percent(system.gap.gap)} points behind ${peers[0].name} (${span(system.gap)}): ${system.gap.excludes_zero ? "a real gap" : "it could be chance"}. `;
  const differences =
    rival &&
    link(
      { view: "tests", system: name, other: rival.name, show: "flipped", ...choiceOf(state) },
      `Where it differs from ${rival.name}`,
    );
  return [
    el(
      "div",
      { class: "answer" },
      el("p", { class: "eyebrow" }, state.label.length ? `Only ${choiceName(state)}` : measureName(measure)),
      el("h1", {}, name, star(system), ` scores ${percent(standing.score)} `, el("small", {}, `(${span(standing)})`)),
      el("p", { class: "lead" }, gap, differences),
    ),
    menus,
    section(
      parts.length > 1 ? `It is the mean of these ${parts.length} scores` : "It is this score",
      scoreParts(system, parts, state),
    ),
    section(
      `Where the other ${percent(1 - standing.score)} points go`,
      await failureKinds(system, rival, tests, weights, state),
    ),
    costliestPages(system, weights),
  ];
}
