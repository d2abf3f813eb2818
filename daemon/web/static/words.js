// The API's terms, as an operator reads them.

import { queryOf } from "./api.js";
import { now } from "./live.js";

const WORDS = {
  bad: "Poles disagree",
  intermediate: "Between ends",
  no_connection: "No connection",
  daemon_down: "Daemon down",
  camera_unauthorised: "Camera refuses login",
  camera_refused: "Camera refuses",
  view_away: "Camera looks away",
  frozen: "Picture frozen",
  late: "Pictures late",
  pole_unseen: "Pole unseen while another moved",
  contact_mismatch: "Contact and camera disagree",
  config_rejected: "Settings refused",
  master_lost: "SCADA master lost",
};

export const capital = (text) => text.charAt(0).toUpperCase() + text.slice(1);

export const word = (term) => WORDS[term] ?? capital(String(term ?? "unknown").replaceAll(/[_-]/g, " "));

// An alarm's detail is a sentence, or one of the reasons.
export const detailOf = ({ alarm, detail }) =>
  detail !== alarm && (/^[a-z_]+$/.test(detail ?? "") ? word(detail) : detail);

export const count = (number, one, many = `${one}s`) => `${number} ${number === 1 ? one : many}`;

// In this computer's zone, which the header names.
export function clock(time) {
  const date = new Date(time);
  return new Date(date - date.getTimezoneOffset() * 60_000).toISOString().slice(0, 19).replace("T", " ");
}

export const zone = () =>
  `UTC${new Date()
    .toTimeString()
    .slice(12, 17)
    .replace(/(\d\d)$/, ":$1")}`;

export function span(seconds) {
  const units = [
    [86400, "d", 2],
    [3600, "h", 2],
    [60, "min", 2],
  ];
  const [size, unit] = units.find(([size, , least]) => seconds >= size * least) ?? [1, "s"];
  return `${Math.floor(Math.max(seconds, 0) / size)}\u00a0${unit}`;
}

// A page full of ticking seconds would draw the eye to what is normal.
export const calmSpan = (seconds) => (seconds < 5 ? "<\u00a05\u00a0s" : span(seconds));

export const secondsSince = (time) => (now() - Date.parse(time)) / 1000;

export const age = (time) => span(secondsSince(time));

const collator = new Intl.Collator(undefined, { numeric: true });

export const sortedBy = (key, rows) => rows.toSorted((one, other) => collator.compare(one[key], other[key]));

export const link = (page, query = {}) => `#/${page}${queryOf(query)}`;
