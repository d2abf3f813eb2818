// Plots over time. Places are in per cent, so that they fit any width and their text keeps its size.

import { h, svg } from "../dom.js";
import { clock } from "../words.js";
import { verdict } from "./marks.js";

const [MINUTE, HOUR, DAY] = [60_000, 3600_000, 86400_000];
const TIME_STEPS = [
  10_000,
  MINUTE,
  2 * MINUTE,
  10 * MINUTE,
  HOUR,
  4 * HOUR,
  DAY,
  5 * DAY,
  14 * DAY,
  61 * DAY,
  365 * DAY,
];
const MARKERS = ["●", "□", "▲", "◇"];
const MAX_MARKERS = 400;

export const PERIODS = [
  [HOUR, "Last hour"],
  [DAY, "Last 24 hours"],
  [7 * DAY, "Last 7 days"],
  [30 * DAY, "Last 30 days"],
  [365 * DAY, "Last year"],
];
export const USUAL_PERIOD = DAY;

const share = (value, from, to) => (100 * (value - from)) / (to - from);
const percent = (value) => `${value.toFixed(2)}%`;

function ticks(from, to, step, offset = 0) {
  const first = Math.ceil((from - offset) / step);
  return Array.from(
    { length: Math.floor((to - offset) / step) - first + 1 },
    (_, n) => (first + n) * step + offset,
  );
}

function timeAxis(from, to) {
  const step = TIME_STEPS.find((step) => (to - from) / step <= 7) ?? (to - from) / 7;
  const [start, end] = step > 14 * DAY ? [0, 10] : step >= DAY ? [5, 10] : [11, step < MINUTE ? 19 : 16];
  const label = (at) =>
    h("span", { style: { left: percent(share(at, from, to)) } }, clock(at).slice(start, end));
  const inside = (at) => Math.abs(share(at, from, to) - 50) < 47;
  return h(
    "div.axis",
    ticks(from, to, step, new Date().getTimezoneOffset() * MINUTE)
      .filter(inside)
      .map(label),
  );
}

// One lane for each position, and one for quality, so that neither rests on colour.
export function timeline(steps, from, to) {
  const lanes = { Closed: [], Open: [], Neither: [], Doubtful: [], Unknown: [] };
  let at = from;
  steps.forEach((step, index) => {
    const start = (at = Math.max(at, Math.min(Date.parse(step.time), to))); // stamps can run backwards
    const end = Math.max(start, Math.min(Date.parse(steps[index + 1]?.time ?? to) || to, to));
    const { tone, says, because } = verdict(step);
    const lane = { good: says, faulty: "Neither", questionable: "Doubtful", invalid: "Unknown" }[tone];
    const style = {
      left: percent(share(start, from, to)),
      width: percent(share(end, from, to) - share(start, from, to)),
    };
    const title = `${says}${because ? ` (${because.toLowerCase()})` : ""} from ${clock(step.time)}`;
    lanes[lane].push(h("i", { class: tone, style, title }));
  });
  const rows = Object.entries(lanes).map(([name, spans]) => [h("span.label", name), h("div.lane", spans)]);
  return h("div.timeline", rows, h("span"), timeAxis(from, to));
}

// Each series has a name and points of [time, value]. A null value is a gap in a joined line.
export function plot(series, { unit, joined = false, from, to, floor = Infinity }) {
  const points = series.flatMap((one) => one.points).filter(([, value]) => value !== null);
  const extent = (index) =>
    points.reduce(([a, b], p) => [Math.min(a, p[index]), Math.max(b, p[index])], [Infinity, -Infinity]);
  const [[first, last], [least, most]] = [extent(0), extent(1)];
  const margin = Math.max((last - first) / 40, 30_000);
  [from, to] = [from ?? first - margin, to ?? last + margin];
  const spread = Math.max(most - Math.min(least, floor), 1);
  const step = [0.5, 1, 2, 5, 10, 20, 50, 100].find((step) => spread / step <= 5) ?? spread / 5;
  const [low, high] = [
    Math.floor(Math.min(least, floor) / step) * step,
    (Math.floor(most / step) + 1) * step,
  ];
  const [x, y] = [(at) => share(at, from, to), (value) => 100 - share(value, low, high)];

  const grid = ticks(low, high, step).map((value) =>
    h("span.rule", { style: { top: percent(y(value)) } }, h("b", `${+value.toFixed(1)} ${unit}`)),
  );
  const line = ({ points }, index) => {
    const move = (n) => (points[n - 1]?.[1] == null ? "M" : "L");
    const d = points.map(([at, value], n) =>
      value === null ? "" : `${move(n)}${x(at).toFixed(2)} ${y(value).toFixed(2)}h0`,
    );
    return svg("path", { class: `series-${index}`, d: d.join("") });
  };
  const markers = ({ name, points }, index) =>
    points
      .filter(([, value]) => value !== null)
      .slice(joined ? -1 : -MAX_MARKERS)
      .map(([at, value]) =>
        h(
          "i",
          {
            style: { left: percent(x(at)), top: percent(y(value)) },
            title: `${name}: ${value.toFixed(1)} ${unit} at ${clock(at)}`,
          },
          MARKERS[index % 4],
        ),
      );
  const lines =
    joined && svg("svg", { viewBox: "0 0 100 100", preserveAspectRatio: "none" }, series.map(line));
  const key = ({ name, note }, index) => {
    const sample =
      joined && svg("svg", { viewBox: "0 0 28 8" }, svg("path", { class: `series-${index}`, d: "M0 4h28" }));
    return h("span", sample, `${MARKERS[index % 4]} ${name}`, note && [": ", note]);
  };
  return h(
    "div.plot",
    h("div.field", grid, lines, series.map(markers)),
    timeAxis(from, to),
    h("div.legend", series.map(key)),
  );
}
