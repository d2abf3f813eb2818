import { get, may, session } from "../api.js";
import { act, ask, button, reasonField } from "../dialogs.js";
import { choice, empty, h, panel, update } from "../dom.js";
import { now } from "../live.js";
import { alarmRow, concerns, inOrder } from "../parts/alarms.js";
import { PERIODS, plot, timeline, USUAL_PERIOD } from "../parts/charts.js";
import { csvLink, eventList } from "../parts/events.js";
import { symbol, tag, verdict } from "../parts/marks.js";
import { crop, followCamera } from "../parts/pictures.js";
import { age, capital, clock, link, word } from "../words.js";

const RECENT = 3; // operations, compared with the first ten
const SLOWER = 1.2;
const RESOLUTION_S = 0.5;

export default function show(page, context) {
  const {
    query: { name },
    scope,
    live,
    signal,
  } = context;
  const search = { ...scope, switch: name };
  const [head, crops, chart, travels, events] = [
    h("section.panel"),
    h("div.live"),
    h("div"),
    h("div"),
    h("div"),
  ];
  const period = choice(PERIODS, { "aria-label": "Period", onchange: loadHistory }, USUAL_PERIOD);
  const everything = h("input", { type: "checkbox", onchange: listEvents });
  page.append(
    h("div.pair", head, session.site && panel("Live", null, crops)),
    h("div.pair", panel("Position and quality", period, chart), panel("Travel times", null, travels)),
    panel("Events", [h("label", everything, " Changes of quality too"), csvLink(search)], events),
  );
  let [steps, told, following, listing] = [null, [null], false, null];
  listEvents();

  live.watch(signal, (state) => {
    const one = state.switches.find((one) => one.switch === name);
    update(head, one ? describe(one, state, live) : [h("h1", name), empty("This switch is not watched.")]);
    if (one?.cameras.length && !following) {
      following = true;
      crops.replaceChildren(...one.cameras.map((camera) => liveCrops(camera, name, signal)));
    }
    // A change is loaded twice, since the state is a moment ahead of the history.
    const standing = JSON.stringify([one?.since, one?.quality, live.lost]);
    if (told.some((before) => before !== standing)) loadHistory();
    told = [standing, told[0]];
    showTimeline();
  });

  function listEvents() {
    listing?.abort();
    listing = new AbortController();
    const kind = everything.checked ? null : "position";
    events.replaceChildren(
      eventList({ ...search, kind }, { live, signal: AbortSignal.any([signal, listing.signal]) }),
    );
  }

  async function loadHistory() {
    try {
      const since = new Date(now() - period.value).toISOString();
      const answers = await Promise.all([get("timeline", { ...search, since }), get("travels", search)]);
      steps = answers[0];
      update(travels, travelChart(answers[1]));
      showTimeline();
    } catch (error) {
      if (!steps) update(chart, empty(capital(error.message)));
    }
  }

  function showTimeline() {
    if (!steps || !live.state) return;
    // The history may not have the loss of sight yet: the disk is full, or the site or the daemon is silent.
    const one = live.state.switches.find((one) => one.switch === name);
    const untold = one?.quality === "invalid" && steps.at(-1)?.quality !== "invalid";
    const silence = untold && [{ ...one, time: one.last_seen_at ?? live.state.heard_at ?? live.state.time }];
    const from = Math.max(now() - period.value, Math.min(Date.parse(steps[0]?.time), now() - 60_000));
    const partial = steps.length >= 2000 && h("p.hint", "Only the last 2,000 changes are shown.");
    update(
      chart,
      steps.length
        ? [timeline([...steps, ...(silence || [])], from, now()), partial]
        : empty("No history yet."),
    );
  }
}

function describe(one, state, live) {
  const { tone, says, because } = verdict(one);
  const when = (time) => time && `${clock(time)} (${age(time)} ago)`;
  const contact = one.contact && [
    word(one.contact.contact),
    one.contact.stale && [" ", tag("invalid", "stale")],
  ];
  const facts = {
    Quality: [word(one.quality), one.reason && `: ${word(one.reason).toLowerCase()}`],
    [tone === "good" ? "Since" : `Last ${one.position ?? "position"} since`]: one.position && when(one.since),
    "Last read": session.site && when(one.last_seen_at),
    Verified: one.provisional
      ? "No. EMB-YOLO found it, and nobody has accepted it"
      : one.verified
        ? "Yes, this position was taught"
        : "No, this position has not been taught",
    "Auxiliary contact": contact,
    Temperatures:
      one.parts.length > 0 &&
      one.parts.map((part) => [h("a", { href: link("temperatures", { part }) }, part), " "]),
    Camera:
      one.cameras.length > 0 &&
      one.cameras.map((camera) => [
        h("a", { href: link("camera", { name: camera, switch: one.switch }) }, camera),
        " ",
      ]),
  };
  const alarms = inOrder(state.alarms.filter((alarm) => concerns(alarm, one)));
  const out = alarms.some(({ alarm, active }) => alarm === "out_of_service" && active);
  const setService = (why) =>
    act("service", { switch: one.switch, in_service: out, why }).then(() => live.refresh());
  const takeOut = () =>
    ask(
      `Take ${one.switch} out of service`,
      [
        h("p", "This operates nothing. Its position will count as unknown, and it will raise no alarms."),
        reasonField(),
      ],
      "Take out of service",
      ({ why }) => setService(why),
    );
  return [
    h(
      "header",
      h("h1", one.switch, one.kind === "earthing" && h("small", " earthing switch")),
      may("operator") &&
        (out ? button("Return to service", () => setService()) : button("Take out of service", takeOut)),
    ),
    h(
      "div.standing",
      h("div.tile.large", { class: tone }, symbol(one), h("strong", says), h("small", because)),
      h(
        "dl",
        Object.entries(facts).map(([label, value]) => value && [h("dt", label), h("dd", value)]),
      ),
    ),
    alarms.length > 0 &&
      h(
        "ul.plain",
        alarms.map((alarm) => alarmRow(alarm, live)),
      ),
  ];
}

function liveCrops(camera, name, signal) {
  const box = h("div", empty("Waiting for a picture…"));
  followCamera(camera, signal, ({ picture, problem }) => {
    const poles = picture?.poles.filter((pole) => pole.switch === name) ?? [];
    const row = h(
      "div.crops",
      { class: problem && "outdated" },
      poles.map((pole) => crop(picture, pole)),
    );
    box.replaceChildren(row, problem ? h("p.problem", capital(problem)) : "");
  });
  return box;
}

function travelChart(travels) {
  if (!travels.length) return empty("No operation has been watched from end to end yet.");
  const median = (rows) => rows.map((row) => row.travel_s).toSorted((a, b) => a - b)[rows.length >> 1];
  const series = [
    ["closed", "Closing"],
    ["open", "Opening"],
  ].map(([position, name]) => {
    const own = travels.filter((travel) => travel.position === position);
    const [before, lately] = [median(own.slice(0, -RECENT).slice(0, 10)), median(own.slice(-RECENT))];
    const slowing = lately > Math.max(before * SLOWER, before + RESOLUTION_S);
    const note =
      lately !== undefined &&
      (slowing
        ? tag("questionable", `slowing, from ${before.toFixed(1)} to ${lately.toFixed(1)} s`)
        : `${lately.toFixed(1)} s`);
    return { name, note, points: own.map((travel) => [Date.parse(travel.time), travel.travel_s]) };
  });
  return plot(series, { unit: "s", floor: 0 });
}
