// A list of events that grows by the page, and each one's evidence.

import { address, get, session } from "../api.js";
import { button, dialog } from "../dialogs.js";
import { empty, h, table, update } from "../dom.js";
import { clock, detailOf, link, word } from "../words.js";
import { badge, tag } from "./marks.js";

const PAGE = 50;
const PICTURES = ["before", "after", "thermal"];

const lower = (term) => word(term).toLowerCase();

const SAYINGS = {
  position: (event) => [
    h(
      "strong",
      event.previous
        ? `${word(event.previous)} → ${lower(event.position)}`
        : `First seen ${lower(event.position)}`,
    ),
    event.started_at &&
      ` in ${((Date.parse(event.time) - Date.parse(event.started_at)) / 1000).toFixed(1)} s`,
    event.while_unobserved && [" ", tag("questionable", "while unobserved")],
    event.quality !== "good" && [" ", tag(event.quality, event.quality)],
  ],
  quality: (event) => [`Quality ${event.quality}`, event.reason && `: ${lower(event.reason)}`],
  alarm: (event) => [
    event.action === "raised" && [badge(event.priority), " "],
    `${word(event.alarm)}: ${event.action}`,
    event.action === "raised" && !event.why && detailOf(event) && ` (${detailOf(event)})`,
  ],
  contact: (event) => `Auxiliary contact: ${event.contact}`,
  confirmation: (event) => `Asked whether ${event.expected}: ${lower(event.outcome)}`,
  test: (event) => [tag("questionable", "TEST"), ` signal "${event.test_position}", not the real position`],
};

export const KINDS = Object.keys(SAYINGS);

export const csvLink = (search) =>
  h("a.button", { href: address("events.csv", search), download: true }, "Export CSV");

// The first page follows the history, unless it is of a span of time or someone asks for older events.
export function eventList(search, { live, signal }) {
  const list = h("div");
  let [events, next, seen, paged] = [[], null, undefined, false];
  const heads = ["Time", !live.site && "Site", !search.switch && "Subject", "Event", "By", " "].filter(
    Boolean,
  );

  async function load(before) {
    const page = await get("events", { ...search, before, limit: PAGE });
    if (paged && !before) return;
    [events, next] = [before ? [...events, ...page.events] : page.events, page.next];
    const older = () => {
      paged = true;
      return load(next);
    };
    update(
      list,
      events.length
        ? table(
            heads,
            events.map((event) => row(event, heads)),
          )
        : empty("No events."),
      next && h("div.tools.more", button("Older events", older)),
    );
  }

  live.watch(signal, (state) => {
    const newest = state.last_event ?? state.time;
    if (paged || newest === seen || (seen !== undefined && (search.since || search.until))) return;
    seen = newest;
    load().catch((error) => {
      seen = undefined;
      if (!events.length) update(list, empty(error.message));
    });
  });
  return list;
}

function row(event, heads) {
  const site = session.site ? undefined : event.site;
  const href = link("switch", { site, name: event.switch });
  return h(
    "tr",
    { "data-key": event.id, class: event.kind === "quality" && "quiet" },
    h(
      "td.time",
      { title: event.time },
      clock(event.time),
      event.clock_trusted === false &&
        h("abbr", { title: "The site's clock was not known to be right" }, "*"),
    ),
    heads.includes("Site") && h("td", h("a", { href: link("overview", { site }) }, site)),
    heads.includes("Subject") && h("td", event.subject ?? h("a", { href }, event.switch)),
    h("td", SAYINGS[event.kind]?.(event) ?? word(event.kind)),
    h("td", event.by, event.why && `: ${event.why}`),
    h("td.end", session.site && event.evidence && button("Evidence", () => showEvidence(event))),
  );
}

export async function showEvidence(event) {
  const files = await get(event.evidence);
  const source = (file, query) => address(`${event.evidence}/${encodeURIComponent(file)}`, query);
  const picture = (kind, file) =>
    h(
      "figure",
      h("a", { href: source(file), target: "_blank" }, h("img", { src: source(file), alt: word(kind) })),
      h("figcaption", word(kind)),
    );
  const clip = (file) => {
    const convert = ({ target }) => target.src.includes("?") || (target.src = source(file, { h264: true }));
    const onloadedmetadata = (loaded) => loaded.target.videoWidth || convert(loaded);
    return h(
      "figure",
      h("video", { src: source(file), controls: true, onerror: convert, onloadedmetadata }),
      h("figcaption", "Clip · ", h("a", { href: source(file), download: true }, "Download")),
    );
  };
  const ending = (end) => files.filter((file) => file.endsWith(end));
  const figures = [
    ...PICTURES.flatMap((kind) => ending(`.${kind}.jpg`).map((file) => picture(kind, file))),
    ...ending(".mp4").map(clip),
  ];
  const title = [`${event.subject ?? event.switch} · ${clock(event.time)} · `, SAYINGS[event.kind](event)];
  dialog(title, h("div.evidence", figures.length ? figures : empty("The camera gave no pictures.")), "wide");
}
