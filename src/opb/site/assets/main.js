// Shows the view that the address names.
"use strict";

const VIEWS = new Map(
  Object.entries({
    leaderboard: overview,
    system: systemView,
    tests: testsView,
    test: testView,
    pages: pagesView,
    page: pageView,
    search: searchView,
    review: reviewView,
  }),
);
// Each key presses the element with this id, if the view has it.
const KEYS = new Map(
  Object.entries({
    j: "next",
    k: "previous",
    "+": "zoom-in",
    "=": "zoom-in",
    "-": "zoom-out",
    "/": "to-search",
    c: "confirm",
    e: "correct",
    d: "drop",
    a: "add",
    u: "undo",
  }),
);
const main = document.querySelector("main");
const scrolled = new Map(); // for each entry of the history: how far down it was left, and how tall its lazy parts were
let shown; // the entry on the screen, and which place it shows
let newest = 0;

const lazyParts = () => [...main.querySelectorAll(".lazy")];

function navigation(state) {
  const known = (name) => SYSTEMS.find((system) => system.name === name)?.name;
  const keep = { system: known(state.system), other: known(state.other) };
  const current =
    { test: state.list === "page" ? "pages" : (state.list ?? "tests"), page: "pages" }[state.view] ?? state.view;
  const to = (view, text, more) =>
    el("a", { id: `to-${view}`, href: address({ view, ...more }), "aria-current": view === current && "page" }, text);
  return [
    to("leaderboard", "Leaderboard"),
    HAS_TESTS && [to("system", "Parsers", keep), to("tests", "Tests", keep)],
    to("pages", "Pages", keep),
    HAS_TESTS && to("review", "Review"),
    to("search", "Search"),
  ];
}

async function content(state) {
  try {
    if (!SYSTEMS.length) return overview(state);
    if (IN_REVIEW) await Promise.all(["editor", "form", "picking"].map(load)).then(() => catchUp(state));
    await loadIndex();
    if (!VIEWS.has(state.view)) throw new Error(`This report has no view "${state.view}".`);
    return await VIEWS.get(state.view)(state);
  } catch (error) {
    const page = INDEX?.pages.some(({ id }) => id === state.page) && state.view !== "page";
    const onward = page
      ? link({ view: "page", page: state.page }, "Open the page")
      : link({ view: "leaderboard" }, "Open the leaderboard");
    return [el("h1", {}, "This cannot be shown"), el("p", { role: "alert" }, error.message), onward];
  }
}

async function show() {
  const [turn, state] = [++newest, readAddress()];
  if (shown) scrolled.set(shown.entry, [scrollY, lazyParts().map((part) => part.offsetHeight)]);
  if (!history.state) history.replaceState(Math.random(), "");
  main.ariaBusy = "true";
  const view = await content(state);
  if (turn !== newest) return; // the reader has moved on
  const focused = document.activeElement.id;
  const place = [state.view, state.test, state.page, state.from].join();
  const sideways = [...main.querySelectorAll(".scroll")].map((region) => region.scrollLeft);
  if (SYSTEMS.length) refill(document.querySelector("nav"), navigation(state));
  refill(main, el("div", { class: ["test", "page"].includes(state.view) ? "wide" : "column" }, view));
  if (place === shown?.place)
    main.querySelectorAll(".scroll").forEach((region, i) => (region.scrollLeft = sideways[i] ?? 0));
  const wanted = state.view === "search" && !state.q ? "search" : focused;
  if (shown) (document.getElementById(wanted) ?? main).focus({ preventScroll: true });
  const [down, heights] = scrolled.get(history.state) ?? [place === shown?.place ? scrollY : 0, []];
  if (history.state !== shown?.entry)
    lazyParts().forEach((part, i) => heights[i] && (part.style.minHeight = `${heights[i]}px`));
  scrollTo(0, down);
  shown = { entry: history.state, place };
  const title = state.view === "leaderboard" ? (BOARD.dataset ?? "Report") : main.querySelector("h1").textContent;
  document.title = `${title.slice(0, 100)} · opb`;
  main.ariaBusy = "false";
}

history.scrollRestoration = "manual";
addEventListener("hashchange", show);
addEventListener("keydown", (event) => {
  if (event.target.closest("select, input, textarea, .editor") || event.ctrlKey || event.metaKey || event.altKey)
    return;
  const target = document.getElementById(KEYS.get(event.key));
  if (!target || (event.repeat && target.closest(".edits"))) return;
  event.preventDefault();
  target.click();
});
show();
