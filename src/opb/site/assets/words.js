// How numbers, labels and quoted text are put to the reader.
"use strict";

const DASH = "–";
const RIGHT_TO_LEFT = /[\p{sc=Arabic}\p{sc=Hebrew}\p{sc=Syriac}\p{sc=Thaana}\p{sc=Nko}]/u;
const percent = (share) => (100 * share).toFixed(1).replace(/^-0\.0$/, "0.0");
const span = ({ low, high }) => `${percent(low)} to ${percent(high)}`;
const dollars = (usd) =>
  usd > 0 && usd < 0.1 ? usd.toLocaleString("en", { maximumSignificantDigits: 2 }) : usd.toFixed(2);
const figure = (number) => number.toLocaleString("en");
const count = (number, noun) => `${figure(number)} ${noun}${number === 1 ? "" : "s"}`;
/** Where tests are passed in part, the number passed in full says little. */
const passes = ({ passed, tests, score }) =>
  Math.abs(passed - score * tests) > 1e-6
    ? `${count(tests, "test")}, with part credit`
    : `${figure(passed)} of ${count(tests, "test")} passed`;
const listed = (names) => new Intl.ListFormat("en-GB").format(names);
const capital = (text) => text.charAt(0).toUpperCase() + text.slice(1);

/** For each type of test: its name, and what its failures are called. */
const TYPES = new Map(
  Object.entries({
    present: ["text is there", "Missing or misread text"],
    absent: ["text is left out", "Text that should be left out"],
    order: ["reading order", "Wrong reading order"],
    repeat: ["number of copies", "Too many or too few copies"],
    blank_field: ["blank field", "Blank fields lost or filled in"],
    page_near_empty: ["blank page", "Text on a blank page"],
    no_excess_repeats: ["no repeats", "Repeated passages"],
    no_invented_text: ["no invented text", "Invented text"],
    table_cell: ["table cell", "Missing or misplaced table cells"],
    max_tables: ["number of tables", "Too many tables"],
    empty_cell_ratio: ["empty cells", "Too many empty cells"],
    no_block_in_cell: ["plain cells", "Paragraphs inside cells"],
    table_shape: ["table shape", "Tables of the wrong shape"],
    layout_kind: ["block label", "Missing or mislabelled blocks"],
    layout_absent: ["no such block", "Blocks that are not on the page"],
    format: ["bold, italic and the like", "Lost formatting"],
    heading_levels: ["heading levels", "Wrong heading levels"],
    list_markers: ["numbered list", "Lost list numbers"],
    figure_text: ["text in a figure", "Missing text in figures"],
    page_has_text: ["page has text", "Pages returned empty"],
    table: ["table cell", "Missing or misplaced table cells"],
    math: ["equation", "Missing or misread equations"],
    baseline: ["sane output", "Empty, looping or garbled pages"],
    text_edit: ["text (edit distance)", "Text that differs"],
    table_teds: ["tables (TEDS)", "Tables that differ"],
    formula_cdm: ["equations (CDM)", "Equations that differ"],
    order_edit: ["reading order (edit distance)", "Wrong reading order"],
    alt_text: ["image description", "Images without a description"],
  }),
);
const NAMES = new Map(
  Object.entries({
    not_english: "not English",
    header_footer: "headers and footers",
    multi_column: "several columns",
    page_furniture: "header or footer",
    text_tables: "text + tables",
    olmocr: "olmOCR-bench",
    omnidocbench: "OmniDocBench",
    cer: "character error rate",
    wer: "word error rate",
    order_free: "in any order",
    [ESTIMATE]: "reference-free (an estimate)",
  }),
);
const LANGUAGES = new Intl.DisplayNames("en", { type: "language", fallback: "none" });
const SCRIPTS = new Intl.DisplayNames("en", { type: "script", fallback: "none" });

const plainName = (name) => NAMES.get(name) ?? name.replaceAll("_", " ");
const labelValue = (label) => label.slice(label.indexOf(":") + 1);

function labelName(label) {
  const name = labelValue(label);
  if (label.startsWith("type:") && TYPES.has(name)) return TYPES.get(name)[0];
  if (/^tag:[a-z]{3}$/.test(label)) return LANGUAGES.of(name) ?? name;
  if (/^tag:[A-Z][a-z]{3}$/.test(label) && SCRIPTS.of(name)) return `${SCRIPTS.of(name)} script`;
  if (/^tag:c\d\d$/.test(label)) return `${name.slice(1)}${name === "c21" ? "st" : "th"} century`;
  return plainName(name);
}

const choiceName = ({ label, match }) => label.map(labelName).join(match === "any" ? " or " : " and ");

/** Each quoted text is set apart, so that one in Arabic or Hebrew cannot reorder the words around it. */
function sentence(text) {
  const quoted = (part) =>
    el(
      "span",
      { class: RIGHT_TO_LEFT.test(part) ? "quoted unbroken" : "quoted" },
      "“",
      el("bdi", {}, part.slice(1, -1)),
      "”",
    );
  return text.split(/("[^"]*")/).map((part, i) => (i % 2 ? quoted(part) : part));
}

const star = (system) => system.made_tests && el("span", { class: "star", title: "Helped to make these tests" }, " ★");
