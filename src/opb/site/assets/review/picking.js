// Choosing what a test is about: words or a region on the page; text, a cell or an equation in an output.
"use strict";

const SMALLEST_REGION = 0.004; // of the page's width and height: anything less is a click

let picking; // while a form is open: what takes a choice made on the page or in an output

const holds = ([left, top, right, bottom], [x, y]) => left <= x && x <= right && top <= y && y <= bottom;

/** The text of some words of the page, and a box for each of their lines. */
function passage(words) {
  const place = [];
  for (const [, ...at] of words) {
    const middle = (at[1] + at[3]) / 2;
    if (place.at(-1)?.[1] < middle && middle < place.at(-1)[3]) place.push(around([place.pop(), at]));
    else place.push(at);
  }
  return {
    text: words
      .map(([text]) => text)
      .join(" ")
      .replace(/\x02 ?/g, ""),
    place,
  }; // \x02 is a hyphen at a line's end
}

const wordsIn = (words, region) =>
  passage(words.filter(([, left, top, right, bottom]) => holds(region, [(left + right) / 2, (top + bottom) / 2])));

/** A drag from word to word takes the text between them. Any other takes a rectangle, with the words in it. */
function dragged(from, to) {
  const region = around([from, to].map((point) => [...point, ...point])).map((edge) => +edge.toFixed(4));
  const ends = [from, to].map((point) => picking.words.findIndex(([, ...at]) => holds(at, point)));
  if (!picking.wantsRegion() && !ends.includes(-1))
    return passage(picking.words.slice(Math.min(...ends), Math.max(...ends) + 1));
  if (Math.min(region[2] - region[0], region[3] - region[1]) < SMALLEST_REGION && !wordsIn(picking.words, region).text)
    return null;
  const inside = wordsIn(picking.words, region);
  return picking.wantsRegion() || !inside.text ? { text: inside.text, place: [region] } : inside;
}

function showChosen(places) {
  document.querySelectorAll(".box.chosen").forEach((old) => old.remove());
  fill(
    document.querySelector(".sheet") ?? el("div"),
    {},
    places.map((place) => box(place, { class: "box chosen" })),
  );
}

/** A cell's headings, or if it has none, its neighbours. */
function relationsOf(cell) {
  const grid = [...cell.closest("table").rows].map(() => []);
  let row, column;
  for (const [top, { cells }] of [...cell.closest("table").rows].entries()) {
    for (const own of cells) {
      let left = 0;
      while (grid[top][left]) left++;
      if (own === cell) [row, column] = [top, left];
      for (const slots of grid.slice(top, top + (own.rowSpan || 1)))
        for (let i = 0; i < own.colSpan; i++) slots[left + i] = own;
    }
  }
  const heading = (cells) =>
    (cells.findLast((own) => own?.matches("th") && own.innerText.trim()) ?? cells[0])?.innerText.trim();
  const relations = {
    top_heading: heading(grid.slice(0, row).map((slots) => slots[column])),
    left_heading: heading(grid[row].slice(0, column)),
  };
  if (relations.top_heading && relations.left_heading) return relations;
  const [right, down] = [grid[row][column + cell.colSpan], grid[row + cell.rowSpan]?.[column]].map((own) =>
    own?.innerText.trim(),
  );
  return { ...relations, ...(relations.left_heading ? { down } : { right }) };
}

addEventListener("pointerdown", (event) => {
  const sheet = picking && event.isPrimary && !event.button && event.target.closest(".sheet");
  if (!sheet) return;
  event.preventDefault();
  const point = ({ clientX, clientY }) => {
    const { left, top, width, height } = sheet.getBoundingClientRect();
    return [(clientX - left) / width, (clientY - top) / height].map((share) => Math.min(1, Math.max(0, share)));
  };
  const [from, drag] = [point(event), new AbortController()];
  const on = (name, action) => addEventListener(name, action, { signal: drag.signal });
  on("pointermove", (move) => picking && showChosen([around([from, point(move)].map((own) => [...own, ...own]))]));
  on("pointercancel", () => (drag.abort(), showChosen([])));
  on("pointerup", (up) => {
    drag.abort();
    const choice = picking && dragged(from, point(up));
    if (choice) picking.take(choice);
    else showChosen([]);
  });
});

addEventListener("click", ({ target }) => {
  if (!picking || !target.closest(".output") || !getSelection().isCollapsed) return;
  const [math, cell] = [target.closest(".equation"), target.closest("td, th")];
  if (math) picking.take({ latex: math.dataset.latex });
  else if (cell?.innerText.trim()) picking.take({ text: cell.innerText.trim(), relations: relationsOf(cell) });
});

// A selection is taken once it has come to rest, whether a mouse, a finger or the keyboard made it.
let isPressed = false;
let selectionTimer;

function takeSelection() {
  clearTimeout(selectionTimer);
  selectionTimer = setTimeout(() => {
    const text = getSelection().toString().replace(/\s+/g, " ").trim();
    if (text && !isPressed && getSelection().anchorNode.parentElement.closest(".output")) picking?.take({ text });
  }, 150);
}

document.addEventListener("selectionchange", takeSelection);
addEventListener("mousedown", () => (isPressed = true));
addEventListener("mouseup", () => ((isPressed = false), takeSelection()));
