import { may, session } from "../api.js";
import { empty, h, panel, update } from "../dom.js";
import { alarmRow, concerns, inOrder } from "../parts/alarms.js";
import { badge, symbol, tag, verdict } from "../parts/marks.js";
import { age, calmSpan, clock, link, secondsSince, sortedBy, span, word } from "../words.js";

const ROOMY_UP_TO = 24; // switches

export default function show(page, { live, scope, signal }) {
  const [tiles, summary, alarms, shelved, cameras] = [
    h("div"),
    h("span.summary"),
    h("div.list"),
    h("span"),
    h("div.list"),
  ];
  const find = h("input", {
    type: "search",
    placeholder: "Find a switch",
    "aria-label": "Find a switch",
    oninput: redraw,
  });
  const abnormal = h("input", { type: "checkbox", onchange: redraw });
  page.append(
    panel(["Switches", summary], [find, h("label", abnormal, " Abnormal only")], tiles),
    h("aside", panel("Alarms", shelved, alarms), session.site && panel("Cameras", null, cameras)),
  );
  live.watch(signal, redraw);

  function redraw() {
    const { state } = live;
    if (!state) return;
    const standing = inOrder(state.alarms.filter((alarm) => !alarm.shelved_until));
    const aside = state.alarms.length - standing.length;
    const all = sortedBy("switch", state.switches).map((one) => {
      const alarm = standing.find((alarm) => concerns(alarm, one));
      return { ...one, ...verdict(one), alarm };
    });
    const shown = all.filter(
      (one) =>
        one.switch.toLowerCase().includes(find.value.trim().toLowerCase()) &&
        (!abnormal.checked || one.tone !== "good" || one.alarm),
    );
    const grid = h(
      "div.tiles",
      { class: all.length <= ROOMY_UP_TO && "roomy" },
      shown.map((one) => tile(one, scope)),
    );
    const start = may("engineer") && [" ", h("a", { href: link("setup") }, "Commission a camera"), "."];
    update(
      tiles,
      shown.length ? grid : all.length ? empty("No switch matches.") : empty("No switches yet.", start),
    );
    update(summary, tally(all));
    update(
      alarms,
      standing.length
        ? h(
            "ul.plain",
            standing.map((one) => alarmRow(one, live)),
          )
        : empty(live.lost ? "Not known." : "No alarms."),
    );
    update(shelved, aside > 0 && h("a", { href: link("alarms", scope) }, `${aside} shelved`));
    const troubledFirst = sortedBy("camera", state.cameras).toSorted(
      (one, other) => !one.trouble - !other.trouble,
    );
    update(
      cameras,
      state.cameras.length ? h("div.cameras", troubledFirst.map(cameraChip)) : empty("No cameras."),
    );
  }
}

function tally(switches) {
  const of = (test) => switches.filter(test).length;
  const counts = [
    [of((one) => one.says === "Closed"), "closed"],
    [of((one) => one.says === "Open"), "open"],
    [of((one) => one.tone === "faulty"), "neither", "faulty"],
    [of((one) => one.tone === "questionable"), "doubtful", "questionable"],
    [of((one) => one.tone === "invalid"), "unknown", "invalid"],
  ];
  return counts.map(([number, what, tone]) => number > 0 && tag(tone, `${number} ${what}`));
}

function tile(one, scope) {
  const held = one.since && `for ${age(one.since)}`;
  const seen = one.last_seen_at && `${calmSpan(secondsSince(one.last_seen_at))} ago`; // the centre hears of changes only
  const last = one.position && `Last known: ${word(one.position).toLowerCase()}`;
  const [first, second] = {
    invalid: [one.because, last],
    questionable: [one.because, seen],
  }[one.tone] ?? [one.provisional ? "Provisional" : (seen ?? held), seen && held];
  const notes = [
    one.switch,
    one.because,
    `Quality ${one.quality}`,
    one.since && `${last}, since ${clock(one.since)}`,
    seen,
  ];
  return h(
    "a.tile",
    {
      "data-key": one.switch,
      class: one.tone,
      href: link("switch", { ...scope, name: one.switch }),
      title: notes.filter(Boolean).join("\n"),
    },
    symbol(one),
    h("span.name", one.switch),
    one.alarm && badge(one.alarm.priority, !one.alarm.acknowledged),
    h("strong", one.says),
    h("small", first === seen && seen && h("span.roomy", "seen "), first),
    h("small.roomy", second),
  );
}

function cameraChip({ camera, trouble, detail, frame_age_s: ageS, thermal }) {
  const href = thermal ? link("temperatures") : link("camera", { name: camera });
  const title = trouble ? detail : `Last picture judged ${span(ageS)} ago`;
  return h(
    "a.camera",
    { "data-key": camera, href, title, class: trouble && "invalid" },
    h("span.name", camera),
    h("small", trouble ? word(trouble) : calmSpan(ageS)),
  );
}
