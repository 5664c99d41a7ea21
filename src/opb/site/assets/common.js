// What every view uses: the leaderboard, building elements, addresses, and loading data files.
// These are classic scripts that share one scope, since browsers refuse modules on a page opened from disk.
"use strict";

const FILES = "opb-report/";
const ESTIMATE = "reference_free";
let REPORT, BOARD, SYSTEMS;

/** At the start, and after each save of `opb review`. */
function adopt(report) {
  [REPORT, BOARD] = [report, report.board];
  SYSTEMS = BOARD.systems.map((system) => ({ ...system, index: REPORT.names.indexOf(system.name) }));
}

adopt(JSON.parse(document.getElementById("report").textContent));
const IN_REVIEW = "review" in REPORT;
const HAS_TESTS = SYSTEMS[0]?.ranked_by !== ESTIMATE;
const LEVEL = `${+(100 * BOARD.resampling.level).toFixed(2)}%`;

const sum = (items, value = (item) => item) => items.reduce((total, item) => total + value(item), 0);
const mean = (items, value) => sum(items, value) / items.length;
const range = (start, stop) => Array.from({ length: stop - start }, (_, i) => start + i);

/** Children that are strings become text, never markup. Empty attributes and children are skipped. */
function fill(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) element.addEventListener(name.slice(2), value);
    else if (name === "style") Object.entries(value).forEach((pair) => element.style.setProperty(...pair));
    else if (value != null && value !== false) element.setAttribute(name, value);
  }
  for (const child of children.flat(Infinity)) if (child != null && child !== false) element.append(child);
  return element;
}

function refill(element, ...children) {
  element.replaceChildren();
  return fill(element, {}, children);
}

const el = (tag, attributes = {}, ...children) => fill(document.createElement(tag), attributes, children);
const svg = (tag, attributes = {}, ...children) =>
  fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
const note = (...children) => el("p", { class: "note" }, children);
const section = (title, ...children) => el("section", {}, el("h2", {}, title), children);
const toolbar = (...children) => el("div", { class: "toolbar" }, children);
const link = (state, ...children) => el("a", { href: address(state) }, children);
const button = (attributes, ...children) => el("button", { type: "button", class: "button", ...attributes }, children);
const keyHint = (key) => el("kbd", { "aria-hidden": "true" }, key);

/** A table that scrolls sideways on a narrow screen. A row is a list of cells, and the first names the row. */
function table(label, headings, rows) {
  const cell = (tag, scope, content) =>
    content instanceof HTMLTableCellElement ? content : el(tag, { scope }, content);
  const head = el(
    "tr",
    {},
    headings.map((heading) => cell("th", "col", heading)),
  );
  const body = rows.map(([name, ...rest]) =>
    el(
      "tr",
      {},
      cell("th", "row", name),
      rest.map((own) => cell("td", null, own)),
    ),
  );
  const content = el("table", { class: "data" }, el("thead", {}, head), el("tbody", {}, body));
  return el("div", { class: "scroll", role: "region", "aria-label": label, tabindex: 0 }, content);
}

/** Calls `action` once the element is laid out, before it is painted. */
function whenLaidOut(element, action) {
  const observer = new ResizeObserver(() => element.clientWidth && (observer.disconnect(), action()));
  observer.observe(element);
  return element;
}

/** Content that may need many files, and so is made only when it comes near the screen. */
function lazily(make) {
  const holder = el("div", { class: "lazy", "aria-busy": "true" });
  const fillIn = async (entries) => {
    if (!entries.some((entry) => entry.isIntersecting)) return;
    observer.disconnect();
    fill(holder, { "aria-busy": "false" }, [await make().catch((error) => note(error.message))]);
  };
  const observer = new IntersectionObserver(fillIn, { rootMargin: "600px" });
  observer.observe(holder);
  return holder;
}

// All that a view shows is in its address, by name or id, so that it can be shared and the back button works.
const LISTS = ["label", "within"];

function readAddress(hash = location.hash) {
  const query = new URLSearchParams(hash.slice(1));
  const lists = Object.fromEntries(LISTS.map((key) => [key, query.getAll(key)]));
  return { view: "leaderboard", ...Object.fromEntries(query), ...lists };
}

function address(state) {
  const pairs = Object.entries(state).flatMap(([key, value]) => [value ?? []].flat().map((each) => [key, each]));
  return `#${new URLSearchParams(pairs.filter(([, value]) => value !== ""))}`;
}

const go = (state) => (location.hash = address(state));

/** A menu that sets one key of the address. `options` are pairs of value and text. */
function menu(title, state, key, options) {
  const onchange = (event) => go({ ...state, from: null, [key]: event.target.value });
  const items = options.map(([value, text]) => el("option", { value, selected: value === (state[key] ?? "") }, text));
  return el("label", { class: "menu" }, title, el("select", { id: `menu-${key}`, onchange }, items));
}

function systemNamed(name) {
  const system = SYSTEMS.find((each) => each.name === name);
  if (!system) throw new Error(`This report has no parser "${name}".`);
  return system;
}

/** The system looked at, and the one beside it if there is one. */
function chosenSystems({ system, other }) {
  return [...new Set([system ? systemNamed(system) : SYSTEMS[0], ...(other ? [systemNamed(other)] : [])])];
}

const systemOptions = () => SYSTEMS.map((system) => [system.name, system.name]);

const values = new Map();
const requests = new Map();

/** Each data file calls this. */
function loaded(name, value) {
  values.set(name, value);
}

function load(name) {
  if (!requests.has(name)) {
    const request = new Promise((resolve, reject) => {
      const cause = IN_REVIEW ? "is `opb review` still running?" : "copy the report's whole folder.";
      const onerror = () => (requests.delete(name), reject(new Error(`${FILES}${name}.js is missing: ${cause}`)));
      const src = `${FILES}${name}.js${IN_REVIEW ? `?${REPORT.review.changes}` : ""}`;
      document.head.append(el("script", { src, onload: () => resolve(values.get(name)), onerror }));
    });
    requests.set(name, request);
  }
  return requests.get(name);
}

/** The server of `opb review` makes its files on request, so it is asked for no more than a page. */
async function loadPart(name, page, size = IN_REVIEW ? 1 : REPORT.pagesAFile) {
  const first = page - (page % size);
  return (await load(`${name}-${first}-${first + size}`))[page - first];
}

const loadEveryPage = (name) => Promise.all(INDEX.pages.map((_, page) => loadPart(name, page, REPORT.pagesAFile)));
const loadTests = (page) => loadPart("tests", page);
const loadOutput = (system, page) => loadPart(`run${system.index}`, page);
