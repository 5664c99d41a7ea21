// The form in which a test is corrected or added.
"use strict";

const LABELS = [
  "text",
  "heading",
  "page_furniture",
  "list",
  "caption",
  "footnote",
  "equation",
  "code",
  "table",
  "form",
  "figure",
];
const STYLES = ["bold", "italic", "underline", "strike", "sup", "sub", "inserted", "code"];
const RELATIONS = ["top_heading", "left_heading", "left", "right", "up", "down"];
const TEXT_KEYS = ["text", "number", "latex"];
const FIELD_NAMES = new Map(
  Object.entries({
    content: "Text",
    span: "Text",
    number: "Number",
    latex: "Equation, in LaTeX",
    before: "Text before",
    after: "Text after",
    top_heading: "Column heading",
    left_heading: "Row heading",
    headings: "One of the headings",
    row_groups: "One of its row's labels",
    left: "To its left",
    right: "To its right",
    up: "Above it",
    down: "Below it",
    count: "How many times",
    expected_count: "How many times",
    kind: "Label",
    marks: "Formatting",
    max: "At most",
    max_diffs: "Letters that may differ",
    cols: "Columns, from and to",
    rows: "Rows, from and to",
    sup: "Superscript",
    sub: "Subscript",
    strike: "Struck out",
  }),
);
const blank = (key = "text") => ({ [key]: "" });
/** The tests that can be added: what the menu calls each, its type, and its args. */
const TEMPLATES = {
  text: ["has this text", "present", () => ({ content: blank() })],
  number: ["has this number", "present", () => ({ content: blank("number") })],
  equation: ["has this equation", "present", () => ({ content: blank("latex") })],
  cell: ["has this table cell", "table_cell", () => ({ cell: blank() })],
  region: ["labels this region", "layout_kind", () => ({ content: blank(), kind: { value: "heading" } })],
  order: ["has one text before another", "order", () => ({ before: blank(), after: blank() })],
  absent: ["leaves out this text", "absent", () => ({ content: blank() })],
  repeat: ["has this text so many times", "repeat", () => ({ content: blank(), count: { value: 2 } })],
  format: ["has this text in bold or the like", "format", () => ({ span: blank(), marks: { value: { bold: true } } })],
};

const fieldName = (name) => FIELD_NAMES.get(name) ?? capital(plainName(name));
const textKeyOf = (arg) => TEXT_KEYS.find((key) => typeof arg?.[key] === "string");
const labelled = (name, ...controls) => el("label", { class: "field" }, el("span", {}, name), controls);

/** A control for `holder[key]`, chosen by the kind of value that it holds. */
function valueField(name, holder, key) {
  const value = holder[key];
  const number = (own, at) =>
    el("input", {
      type: "number",
      min: 0,
      step: "any",
      required: true,
      value: own[at] ?? 0,
      oninput: ({ target }) => (own[at] = target.valueAsNumber),
    });
  const choice = (options, chosen, set) =>
    el(
      "select",
      { oninput: ({ target }) => set(target.value) },
      options.map(([own, text]) => el("option", { value: own, selected: own === chosen }, text)),
    );
  const group = (fields) => el("fieldset", {}, el("legend", {}, fieldName(name)), fields);
  const tick = (text, checked, set) =>
    el(
      "label",
      {},
      el("input", { type: "checkbox", checked, oninput: ({ target }) => set(target.checked) }),
      ` ${text} `,
    );
  if (name === "kind")
    return labelled(
      "Label",
      choice(
        LABELS.map((label) => [label, plainName(label)]),
        value,
        (label) => (holder[key] = label),
      ),
    );
  if (name === "kinds")
    return group(
      LABELS.map((label) =>
        tick(
          plainName(label),
          value.includes(label),
          (on) => (holder[key] = LABELS.filter((own) => (own === label ? on : holder[key].includes(own)))),
        ),
      ),
    );
  if (name === "marks") {
    const set = (style) => (wanted) => (wanted ? (value[style] = wanted === "true") : delete value[style]);
    const options = [
      ["", "either way"],
      ["true", "must be"],
      ["false", "must not be"],
    ];
    return group(
      STYLES.map((style) => labelled(fieldName(style), choice(options, `${value[style] ?? ""}`, set(style)))),
    );
  }
  if (typeof value === "boolean") return tick(fieldName(name), value, (on) => (holder[key] = on));
  if (typeof value === "number" || key === "max_diffs") return labelled(fieldName(name), number(holder, key));
  if (Array.isArray(value) && value.every(Number.isFinite))
    return value.length > 0 && group(value.map((_, i) => labelled(`${i + 1}`, number(value, i))));
  return null;
}

/** The draft without the texts that were left empty, and without a table cell's blank neighbours that were unticked. */
function cleaned({ test_type, args = {}, settings = {} }) {
  const isGiven = (arg) =>
    textKeyOf(arg)
      ? arg[textKeyOf(arg)].trim() || (arg.place?.length && test_type === "layout_kind")
      : !["empty", "edge", "end"].some((key) => arg?.[key] === false);
  const kept = Object.entries(args ?? {}).filter(([, arg]) => isGiven(arg));
  return {
    test_type,
    settings: settings ?? {},
    args: Object.fromEntries(kept.map(([name, arg]) => [name, Array.isArray(arg) ? arg.filter(isGiven) : arg])),
  };
}

/** The form for a test as it is written in the gold, or for a new one if `draft` is null. */
function editor(draft, gold, blocks, { save, tryOut, cancel }) {
  const isNew = !draft;
  const [fields, preview] = [el("div", { class: "fields" }), el("div", { class: "preview", "aria-live": "polite" })];
  let texts, active, timer; // each text's arg and control, and the one that a choice goes to
  let tries = 0;
  const warning = el("p", { class: "note", hidden: true }, "This comes from a parser: check it against the page.");

  const activate = (field) => {
    active = field;
    texts.forEach(({ control }) => control.classList.toggle("active", control === field.control));
  };
  const textField = (name, arg) => {
    const key = textKeyOf(arg);
    const oninput = () => (arg[key] = control.value);
    const control = el("textarea", { rows: 1, dir: "auto", oninput, onfocus: () => activate(field) }, arg[key]);
    const field = { name, arg, key, control };
    texts.push(field);
    const label = labelled(fieldName(key === "text" ? name : key), control);
    label.classList.toggle("short", RELATIONS.includes(name));
    return label;
  };
  const argField = ([name, arg]) => {
    if (Array.isArray(arg) && arg.some(textKeyOf)) return arg.map((own) => textField(name, own));
    if (textKeyOf(arg)) return textField(name, arg);
    const flag = ["empty", "edge", "end"].find((key) => arg?.[key] != null);
    if (flag)
      return valueField(`${fieldName(name)}: ${flag === "empty" ? "blank" : "none, the table ends"}`, arg, flag);
    return arg?.value == null ? valueField(name, draft.args, name) : valueField(name, arg, "value");
  };
  const blockMenu = () => {
    const oninput = ({ target }) => target.value && take({ place: [blocks[target.value].slice(1)] });
    const name = ([label, ...at], i) =>
      el(
        "option",
        { value: i },
        `${plainName(label)}: ${wordsIn(gold.words, at).text.slice(0, 40) || `block ${i + 1}`}`,
      );
    return labelled(
      "Region",
      el("select", { oninput }, el("option", { value: "" }, "drag on the page, or choose a block"), blocks.map(name)),
    );
  };
  const draw = () => {
    texts = [];
    draft.args ??= {};
    if (draft.test_type === "table_cell") for (const name of RELATIONS) draft.args[name] ??= blank();
    const isRegion = draft.test_type === "layout_kind";
    if (isRegion) draft.args.content.text ??= "";
    const args = Object.entries(draft.args).map(argField);
    const budget = texts[0]?.key === "text" && !isRegion && valueField("max_diffs", texts[0].arg, "max_diffs");
    refill(
      fields,
      isRegion && blocks.length > 0 && blockMenu(),
      args,
      budget,
      Object.keys(draft.settings ?? {}).map((name) => valueField(name, draft.settings, name)),
    );
    if (texts.length) activate(texts[0]);
  };
  const start = (template) => {
    const [[, test_type, args], kept] = [TEMPLATES[template], texts?.[0]];
    [draft, kinds.value] = [{ test_type, args: args() }, template];
    const [first] = Object.values(draft.args);
    if (kept) Object.assign(first, { [textKeyOf(first)]: kept.arg[kept.key], place: kept.arg.place });
    draw();
  };
  const lack = () => {
    if (draft.test_type === "layout_kind")
      return !draft.args.content.place?.length && "Drag over a region of the page.";
    const needed = texts.slice(0, draft.test_type === "order" ? 2 : 1);
    return (
      needed.some(({ arg, key }) => !arg[key].trim()) &&
      "Drag over words on the page, select text in an output, click a cell or an equation there, or type."
    );
  };
  const check = async () => {
    const turn = ++tries;
    const result = { pass: PASS, fail: FAIL, unsupported: UNSUPPORTED };
    const verdicts = ({ verdicts }) =>
      groupedVerdicts(SYSTEMS.map(({ index }) => ({ ...verdicts[index], result: result[verdicts[index].result] })));
    const said = lack()
      ? note(lack())
      : await tryOut(cleaned(draft)).then(verdicts, (error) =>
          el("p", { class: "note error" }, sentence(error.message)),
        );
    if (turn === tries) refill(preview, !lack() && el("h2", {}, "If you save this"), said);
  };

  /** A choice has a `text`, a `place` on the page, a cell's `relations` or an equation's `latex`. */
  function take({ text, place, relations, latex }) {
    const isMain = active === texts[0];
    if (isNew && kinds.value === "text" && (relations || latex || (place && !text))) {
      if (!place || gold.outputs.includes("blocks")) start(relations ? "cell" : latex ? "equation" : "region");
    }
    if (!active) return;
    const { arg, key, control } = active;
    text ??= latex ? (key === "latex" ? latex : `$${latex}$`) : wordsIn(gold.words, place[0]).text;
    if ((text && !(place && key === "latex")) || picking.wantsRegion()) control.value = arg[key] = text;
    warning.hidden &&= Boolean(place);
    if (place) arg.place = place;
    else if (draft.test_type !== "layout_kind") delete arg.place;
    if (relations && isMain && isNew && draft.test_type === "table_cell") {
      for (const name of RELATIONS) draft.args[name] = { text: relations[name] ?? "" };
      draw();
    }
    if (draft.test_type === "order" && isMain && isNew) activate(texts[1]);
    showChosen(texts.flatMap((field) => field.arg.place ?? []));
    check();
  }

  const templates = Object.entries(TEMPLATES).filter(([key]) => key !== "region" || gold.outputs.includes("blocks"));
  const kinds = el(
    "select",
    { oninput: () => start(kinds.value) },
    templates.map(([value, [text]]) => el("option", { value }, text)),
  );
  if (isNew) start("text");
  else draw();
  check();
  picking = { take, words: gold.words, wantsRegion: () => draft.test_type === "layout_kind" };
  const submit = (event) => (event.preventDefault(), lack() ? check() : save(cleaned(draft)));
  const onkeydown = (event) => {
    if (event.key === "Escape") cancel();
    if (event.key === "Enter" && event.target.matches("textarea") && !event.shiftKey && !event.isComposing)
      submit(event);
  };
  return el(
    "form",
    {
      class: "editor",
      onsubmit: submit,
      onkeydown,
      oninput: () => (clearTimeout(timer), (timer = setTimeout(check, 250))),
    },
    isNew && labelled("A right output", kinds),
    fields,
    warning,
    el(
      "div",
      { class: "chips actions" },
      button({ type: "submit", class: "button primary" }, "Save"),
      button({ onclick: cancel }, "Cancel"),
    ),
    preview,
  );
}
