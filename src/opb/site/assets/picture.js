// The picture of a page, which zooms in place, with a test's place and a system's blocks on it.
"use strict";

const READABLE = 860; // the width in pixels to which a page is zoomed to show a place
const WIDEST = 4000;
const MAX_BLOCKS = 2000;

const pictureFile = (key, view) => `${FILES}pictures/${key}-${view}.webp`;
const around = (boxes) =>
  [Math.min, Math.min, Math.max, Math.max].map((most, edge) => most(...boxes.map((own) => own[edge])));

function box([left, top, right, bottom], attributes) {
  const share = (fraction) => `${100 * fraction}%`;
  const style = { left: share(left), top: share(top), width: share(right - left), height: share(bottom - top) };
  return el("div", { ...attributes, style });
}

function zoomer(viewport, sheet) {
  const wholePage = () =>
    Math.min(viewport.clientWidth, (viewport.clientHeight * sheet.offsetWidth) / sheet.offsetHeight);
  /** Sets the page's width, and brings a point of it (in fractions) to a point of the viewport (in pixels). */
  const show = (width, [x, y], [across, down] = [viewport.clientWidth / 2, viewport.clientHeight / 2]) => {
    sheet.style.width = `${Math.floor(Math.min(WIDEST, Math.max(wholePage(), width)))}px`;
    viewport.scrollTo(sheet.offsetLeft + x * sheet.offsetWidth - across, y * sheet.offsetHeight - down);
  };
  return {
    by(factor, event) {
      const [frame, page] = [viewport.getBoundingClientRect(), sheet.getBoundingClientRect()];
      const [x, y] = event
        ? [event.clientX, event.clientY]
        : [frame.left + viewport.clientWidth / 2, frame.top + viewport.clientHeight / 2];
      show(
        page.width * factor,
        [(x - page.left) / page.width, (y - page.top) / page.height],
        [x - frame.left, y - frame.top],
      );
    },
    to([left, top, right, bottom]) {
      const tall = ((bottom - top) * sheet.offsetHeight) / sheet.offsetWidth;
      const fitting = 0.88 * Math.min(viewport.clientWidth / (right - left), viewport.clientHeight / tall);
      show(Math.min(fitting, Math.max(READABLE, viewport.clientWidth)), [(left + right) / 2, (top + bottom) / 2]);
    },
  };
}

/** Blocks are coloured by their label, and the labels stand under the picture, where they cover nothing. */
function blockLayer(systems, outputs, wrong) {
  const all = outputs.map(({ blocks = [] }) => blocks.slice(0, MAX_BLOCKS));
  const boxes = all.map((blocks, side) =>
    blocks.map(([label, ...at], i) =>
      box(at, {
        class: `box block side${side}${wrong[side]?.start <= i && i < wrong[side].end ? " wrong" : ""}`,
        "data-label": label,
        title: `${systems[side].name}: ${plainName(label)}`,
      }),
    ),
  );
  const keys = [...new Set(all.flat().map(([label]) => label))].map((label) =>
    el("span", { class: "key", "data-label": label }, plainName(label)),
  );
  const whose = systems
    .map((system, side) => all[side].length > 0 && `${system.name}${side ? " (dashed)" : ""}`)
    .filter(Boolean);
  return { boxes, legend: keys.length > 0 && el("p", { class: "note legend" }, `Blocks of ${listed(whose)}: `, keys) };
}

/** `layer` is from `blockLayer`. */
async function picturePane(page, { places = [], layer, showBlocks = false, remark }) {
  const image =
    page.picture &&
    el("img", { src: pictureFile(page.picture, "page"), alt: `The page ${page.id}`, draggable: "false" });
  const isDrawn = await image?.decode().then(
    () => true,
    () => false,
  );
  const sheet = el(
    "div",
    { class: isDrawn ? "sheet" : "sheet blank" },
    isDrawn && image,
    layer.boxes,
    places.map((place) => box(place, { class: "box place" })),
  );
  const viewport = el("div", { class: "viewport", tabindex: 0, role: "region", "aria-label": "The page" }, sheet);
  const zoom = zoomer(viewport, sheet);
  viewport.addEventListener(
    "wheel",
    (event) => event.ctrlKey && (event.preventDefault(), zoom.by(1.2 ** -Math.sign(event.deltaY), event)),
  );
  viewport.addEventListener("dblclick", (event) => zoom.by(1.6, event));
  const tool = (id, name, text, onclick, more) =>
    button({ id, class: "chip", "aria-label": name, title: name, onclick, ...more }, text);
  const toggleBlocks = ({ target }) => target.setAttribute("aria-pressed", pane.classList.toggle("with-blocks"));
  const pane = el(
    "figure",
    { class: `card pane picture${showBlocks ? " with-blocks" : ""}` },
    el(
      "figcaption",
      {},
      el("b", {}, "Page"),
      layer.legend && tool("blocks", "Blocks", "Blocks", toggleBlocks, { "aria-pressed": `${showBlocks}` }),
      tool("zoom-out", "Zoom out (-)", "−", () => zoom.by(1 / 1.4)),
      tool("zoom-in", "Zoom in (+)", "+", () => zoom.by(1.4)),
      tool("zoom-whole", "Whole page", "Whole", () => zoom.by(0)),
    ),
    !isDrawn && (undrawnNote() || note("There is no picture: the page's file was not at hand, or could not be drawn.")),
    isDrawn && remark && note(remark),
    (isDrawn || places.length > 0 || layer.legend) &&
      whenLaidOut(viewport, () => places.length && zoom.to(around(places))),
    layer.legend,
  );
  return pane;
}

/** What the reference-free scorer compared. */
function comparison(system, page) {
  const key = page[`compared${system.index}`];
  const view = (name) => {
    const image = el("img", { src: pictureFile(key, name), loading: "lazy", alt: `The ${name} of ${page.id}` });
    return el("figure", { class: "card pane" }, el("figcaption", {}, name), image);
  };
  const title = `${system.name}: its blocks drawn back onto the page, for the reference-free estimate`;
  const legend = note("Orange is on the page but not in the output, blue is only in the output, and grey is in both.");
  return key && section(title, el("div", { class: "panes" }, ["original", "render", "difference"].map(view)), legend);
}
