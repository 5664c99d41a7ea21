// Scores with their intervals: against a cost, and in the order of checkpoints.
"use strict";

const CHART = { left: 34, top: 14, bottom: 44, line: 17, radius: 5, letter: 6.8, tick: 52 };

const chartWidth = (most) => Math.min(most, document.documentElement.clientWidth - 66);
const shortened = (name, most) =>
  name.length > most ? `${name.slice(0, most >> 1)}…${name.slice(1 + (most >> 1) - most)}` : name;

/** The points that no other beats on both counts, from the cheapest up. */
function frontier(points) {
  const beats = (a, b) => a.cost <= b.cost && a.score >= b.score && (a.cost < b.cost || a.score > b.score);
  return points.filter((point) => !points.some((other) => beats(other, point))).sort((a, b) => a.cost - b.cost);
}

/** Logarithmic, with a place of its own for zero. */
function costAxis(costs, right) {
  const powers = costs.filter((cost) => cost > 0).map(Math.log10);
  const least = Math.floor(Math.min(...powers));
  const most = Math.max(least + 1, ...powers.map(Math.ceil));
  const start = least - (costs.includes(0) ? 0.8 : 0);
  const share = (cost) => ((cost > 0 ? Math.log10(cost) : start) - start) / (most - start);
  const every = Math.ceil(((most - start) * CHART.tick) / (right - CHART.left));
  const ticks = range(least, most + 1)
    .filter((power) => (most - power) % every === 0)
    .map((power) => +(10 ** power).toPrecision(1));
  const place = (cost) => CHART.left + 14 + share(cost) * (right - CHART.left - 28);
  return { place, ticks: costs.includes(0) ? [0, ...ticks] : ticks };
}

/** With its grid lines, which end at `right`. */
function scoreAxis(scores, floor, right) {
  const [low, high] = [Math.min(...scores.map((own) => own.low)), Math.max(...scores.map((own) => own.high))];
  const step = [1, 2, 5, 10, 20].find((points) => 100 * (high - low) <= 6 * points) / 100;
  const least = Math.ceil(low / step) - 1 + (low < step / 100);
  const most = Math.max(least + 1, Math.ceil(high / step));
  const place = (score) => CHART.top + ((most - score / step) / (most - least)) * (floor - CHART.top);
  const grid = range(least, most + 1).map((tick) => [
    svg("path", { class: "grid", d: `M${CHART.left} ${place(tick * step)} H${right}` }),
    svg("text", { x: CHART.left - 8, y: place(tick * step) + 4, "text-anchor": "end" }, Math.round(100 * tick * step)),
  ]);
  return { place, grid };
}

/** Moves each dot aside until it covers no other, and gives each a line of its own for its name. */
function spreadOut(points, floor, right) {
  const covers = (a, b) => Math.hypot(a.x - b.x, a.y - b.y) < 2 * CHART.radius + 1;
  points.forEach((point, i) => {
    const step = point.x < (CHART.left + right) / 2 ? 2 : -2;
    while (points.slice(0, i).some((other) => covers(point, other))) point.x += step;
    point.line = Math.max(point.y, i ? points[i - 1].line + CHART.line : 0);
  });
  points.toReversed().reduce((below, point) => (point.line = Math.min(point.line, below - CHART.line)), floor + 30);
}

const intervalBar = (x, up, { low, high }) =>
  svg("path", { class: "interval", d: `M${x} ${up.place(low)} V${up.place(high)}` });

function chartFigure(title, width, height, ...content) {
  const drawing = svg("svg", { viewBox: `0 0 ${width} ${height}`, role: "group", "aria-label": title }, content);
  return el("figure", { class: "card" }, el("figcaption", {}, title), drawing);
}

/** `systems` come from the best. Every name stands in the margin, with a line to its dot. */
function costChart(systems, key, title, unit, hrefOf) {
  const points = systems.filter((own) => own[key] != null).map((own) => ({ ...own.standing, own, cost: own[key] }));
  if (new Set(points.map((point) => point.cost)).size < 2) return null;
  const [width, floor] = [chartWidth(540), Math.max(250, CHART.line * points.length)];
  const letters = Math.min(Math.max(...points.map(({ own }) => own.name.length)), Math.floor(width / 20));
  const right = width - CHART.letter * letters - 30;
  const [across, up] = [
    costAxis(
      points.map((point) => point.cost),
      right,
    ),
    scoreAxis(points, floor, right),
  ];
  points.forEach((point) => Object.assign(point, { x: across.place(point.cost), y: up.place(point.score) }));
  spreadOut(points, floor, right);
  const best = frontier(points);
  const mark = (point) => {
    const { x, y, line, own } = point;
    return svg(
      "a",
      { href: hrefOf(own), class: best.includes(point) ? "point best" : "point" },
      svg(
        "title",
        {},
        `${own.name}: ${percent(point.score)} (${span(point)}) at ${+point.cost.toPrecision(3)} ${unit}`,
      ),
      intervalBar(x, up, point),
      svg("path", { class: "leader", d: `M${x} ${y} H${right} L${right + 18} ${line}` }),
      svg("circle", { cx: x, cy: y, r: CHART.radius }),
      svg("text", { class: "name", x: right + 22, y: line + 4 }, shortened(own.name, letters)),
    );
  };
  return chartFigure(
    title,
    width,
    floor + CHART.bottom,
    up.grid,
    across.ticks.map((tick) => svg("text", { x: across.place(tick), y: floor + 18, "text-anchor": "middle" }, tick)),
    svg("text", { x: CHART.left, y: floor + 38 }, `${unit} (log scale)`),
    svg("path", { class: "frontier", d: best.map(({ x, y }, i) => (i ? `H${x} V${y}` : `M${x} ${y}`)).join(" ") }),
    points.map(mark),
  );
}

function sequenceChart(systems, title, hrefOf) {
  const [width, floor] = [chartWidth(1110), 220];
  const up = scoreAxis(
    systems.map((system) => system.standing),
    floor,
    width,
  );
  const across = (i) => CHART.left + 30 + ((i + 0.5) * (width - CHART.left - 30)) / systems.length;
  const mark = ({ name, standing }, i) =>
    svg(
      "a",
      { href: hrefOf(systems[i]), class: "point best" },
      svg("title", {}, `${name}: ${percent(standing.score)} (${span(standing)})`),
      intervalBar(across(i), up, standing),
      svg("circle", { cx: across(i), cy: up.place(standing.score), r: CHART.radius }),
      svg(
        "text",
        { class: "name", "text-anchor": "end", transform: `translate(${across(i) + 4} ${floor + 16}) rotate(-40)` },
        shortened(name, 14),
      ),
    );
  const line = systems.map(({ standing }, i) => `${i ? "L" : "M"}${across(i)} ${up.place(standing.score)}`).join(" ");
  return chartFigure(title, width, floor + 84, up.grid, svg("path", { class: "course", d: line }), systems.map(mark));
}
