// Editing the gold, under `opb review`. A static report has none of this folder's files.
"use strict";

const DONE = { confirm: "Confirmed", correct: "Corrected", drop: "Dropped", add: "Added" };

let GOLD; // of the page on the screen: its version, its tests as they are written, its words and its tests' places
let isSaving = false;

const statusLine = el("span", { role: "status" });
const undoButton = button(
  { id: "undo", onclick: () => change("undo", null, showSaved, "Undone") },
  "Undo",
  keyHint("u"),
);
document.querySelector("header").after(el("div", { class: "edits reviewing" }, statusLine, undoButton));

async function ask(path, body = null) {
  const request = { method: "POST", headers: { "Content-Type": "application/json" }, body: JSON.stringify(body) };
  const response = await fetch(path, request).catch(() => {
    throw new Error("The server does not answer: is `opb review` still running?");
  });
  if (!response.ok) throw Object.assign(new Error(await response.text()), { isConflict: response.status === 409 });
  return response.json();
}

/** Before each view: the gold may have changed by a save, in another tab, or on disk. */
async function catchUp(state) {
  picking = null;
  const isPage = ["test", "page"].includes(state.view);
  if (isPage) await loadIndex().then(() => pageNumbered(state.page));
  const answer = await (isPage ? ask("page", state.page) : ask("changes"));
  if (isPage && readAddress().page === state.page) GOLD = answer;
  if (answer.changes !== REPORT.review.changes) await refresh();
  undoButton.disabled = !REPORT.review.saved;
  if (!statusLine.textContent) say(`Saves go to the gold files in ${REPORT.review.folder}`);
}

async function refresh() {
  adopt(await ask("report"));
  for (const name of requests.keys()) if (/^(index|tests-|run\d)/.test(name)) requests.delete(name);
}

function say(text, isError = false) {
  statusLine.classList.toggle("error", isError);
  refill(statusLine, sentence(text));
}

function showSaved({ page, test }) {
  const { system, other, list = "page", show } = readAddress();
  return { view: test ? "test" : "page", page, test, system, other, list, show };
}

/** Saves or undoes, says what that did to the scores, and goes to the address that `next` makes of the answer. */
async function change(path, edit, next, done) {
  if (isSaving) return;
  isSaving = true;
  try {
    const [before, answer] = [rankingOf({ label: [] }).systems, await ask(path, edit)];
    await refresh();
    const moves = rankingOf({ label: [] }).systems.flatMap(({ name, standing }) => {
      const [was, now] = [percent(before.find((own) => own.name === name).standing.score), percent(standing.score)];
      return was === now ? [] : `${name} ${was} → ${now}`;
    });
    say(
      `${done} (${answer.page}). ${moves.length ? moves.slice(0, 3).join(", ") + (moves.length > 3 ? ", …" : "") : "No score has moved."}`,
    );
    const to = address(next(answer));
    if (to !== location.hash) history.pushState(null, "", to);
    await show();
  } catch (error) {
    say(error.message, true);
    if (error.isConflict) await show();
  } finally {
    isSaving = false;
  }
}

/** The buttons for a test, or with no `id` for a page. A form takes their place. */
function reviewPanel(system, page, id, output) {
  const gold = GOLD;
  const edit = (action, test) => ({
    action,
    page: page.id,
    version: gold.version,
    id: id ?? "",
    ...(test && { test }),
  });
  const onward = (otherwise) => {
    const next = document.getElementById("next").hash;
    return next ? () => readAddress(next) : otherwise;
  };
  const settle = (action, otherwise) => change("save", edit(action), onward(otherwise), DONE[action]);
  const close = (action) => {
    picking = null;
    showChosen([]);
    refill(panel, buttons);
    document.getElementById(action).focus();
  };
  const open = (action, draft) => {
    const save = (test) =>
      change("save", edit(action, test), (saved) => ({ ...showSaved(saved), system: system.name }), DONE[action]);
    const tryOut = (test) => ask("try", edit(action, test));
    refill(panel, editor(draft, gold, output.blocks ?? [], { save, tryOut, cancel: () => close(action) }));
    panel.querySelector("textarea, input, select, button").focus();
  };
  const buttons = el(
    "div",
    { class: "chips" },
    id != null && [
      button({ id: "confirm", onclick: () => settle("confirm", showSaved) }, "Confirm", keyHint("c")),
      button(
        { id: "correct", onclick: () => open("correct", structuredClone(gold.tests[id])) },
        "Correct",
        keyHint("e"),
      ),
      button({ id: "drop", onclick: () => settle("drop", () => showSaved({ page: page.id })) }, "Drop", keyHint("d")),
    ],
    button({ id: "add", onclick: () => open("add", null) }, "Add a test", keyHint("a")),
  );
  const panel = el("div", { class: "edits" }, buttons);
  return [id != null && el("h2", {}, "Is this test right?"), panel];
}
