// Symbols. Each differs in shape and in words, never in colour alone.

import { h, svg } from "../dom.js";
import { word } from "../words.js";

export const PRIORITIES = ["high", "medium", "low"];

const SHAPES = {
  high: "M1 1h18v18H1z",
  medium: "M10 0.5 19.8 19H0.2z",
  low: "M10 0.3 19.7 10 10 19.7 0.3 10z",
};
const BLADES = {
  closed: "M20 33V13",
  open: "M20 33 4 19",
  intermediate: "M20 33 12 14.5",
  bad: "M20 33V13M20 33 4 19",
};

export const badge = (priority, unacknowledged = false) =>
  svg(
    "svg.badge",
    { class: `${priority} ${unacknowledged ? "unseen" : ""}`, viewBox: "0 0 20 20", role: "img" },
    svg("title", `${word(priority)} priority${unacknowledged ? ", not acknowledged" : ""}`),
    svg("path", { d: SHAPES[priority] }),
    svg("text", { x: 10, y: priority === "medium" ? 17 : 14.5 }, PRIORITIES.indexOf(priority) + 1),
  );

// A disconnector, as in IEC 60617. A blade that nobody can vouch for is not drawn.
export function symbol({ position, quality, reason, kind }) {
  const blade = quality !== "invalid" && BLADES[reason === "in_travel" ? "intermediate" : position];
  const foot = kind === "earthing" ? "M20 33v7M12 40h16M15 44h10M18 48h4" : "M20 33v15";
  return svg(
    "svg.symbol",
    { viewBox: "0 0 32 49", "aria-hidden": "true" },
    svg("path", { d: `M20 0v13M13 13h14${foot}` }),
    blade ? svg("path.blade", { d: blade }) : svg("text", { x: 20, y: 29 }, "?"),
    svg("circle", { cx: 20, cy: 33, r: 2.6 }),
  );
}

// What may be said of a switch: a position only as firmly as its quality allows.
export function verdict({ position, quality, reason }) {
  if (quality === "invalid" || !position) return { tone: "invalid", says: "Unknown", because: word(reason) };
  if (reason === "in_travel")
    return { tone: "questionable", says: "In travel", because: `Was ${word(position).toLowerCase()}` };
  if (quality === "questionable")
    return { tone: "questionable", says: `${word(position)}?`, because: word(reason) };
  return { tone: position === "open" || position === "closed" ? "good" : "faulty", says: word(position) };
}

export const tag = (tone, ...text) => h("span.tag", { class: tone }, text);
