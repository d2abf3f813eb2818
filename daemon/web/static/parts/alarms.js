// One alarm, with what an operator can do about it.

import { get, may, session } from "../api.js";
import { act, ask, button, reasonField } from "../dialogs.js";
import { choice, field, h } from "../dom.js";
import { now } from "../live.js";
import { age, capital, clock, detailOf, link, word } from "../words.js";
import { showEvidence } from "./events.js";
import { badge, PRIORITIES } from "./marks.js";

const OF_CAMERAS = /^(camera|view)_/;
const SHELF_HOURS = [
  [1, "1 hour"],
  [8, "8 hours"],
  [24, "1 day"],
  [168, "7 days"],
  [719, "30 days"],
];

// Unacknowledged before acknowledged within a priority, and then the newest.
export const inOrder = (alarms) =>
  alarms.toSorted(
    (one, other) =>
      PRIORITIES.indexOf(one.priority) - PRIORITIES.indexOf(other.priority) ||
      one.acknowledged - other.acknowledged ||
      Date.parse(other.raised_at) - Date.parse(one.raised_at),
  );

// A camera may bear a switch's name, and a hot spot is about a part.
export const concerns = ({ alarm, subject }, state) =>
  alarm === "hot_spot" ? state.parts.includes(subject) : subject === state.switch && !OF_CAMERAS.test(alarm);

export const acknowledge = ({ alarm, subject }) => act("alarms/acknowledge", { alarm, subject });

export function alarmRow(one, live) {
  const { alarm, subject, site } = one;
  const then = (work) => () => work().then(() => live.refresh());
  const standing = [
    `${one.active ? "Active for" : "Cleared; raised"} ${age(one.raised_at)}${one.active ? "" : " ago"}`,
    one.acknowledged && "acknowledged",
    one.shelved_until && `shelved until ${clock(one.shelved_until).slice(0, 16)}`,
  ];
  return h(
    "li.alarm",
    { "data-key": JSON.stringify([site, alarm, subject]), class: !one.acknowledged && "unseen" },
    badge(one.priority, !one.acknowledged && !one.shelved_until),
    h(
      "div",
      h("div.what", !live.site && `${site} · `, subjectLink(one, live.state), ": ", word(alarm)),
      detailOf(one) && h("span", capital(detailOf(one)), " "),
      h("small", { title: `Raised ${clock(one.raised_at)}` }, standing.filter(Boolean).join(" · ")),
    ),
    h(
      "div.tools",
      alarm === "hot_spot" && session.site && button("Picture", () => showPicture(one)),
      may("operator") && [
        !one.acknowledged &&
          button(
            "Acknowledge",
            then(() => acknowledge(one)),
          ),
        one.shelved_until
          ? button(
              "Unshelve",
              then(() => act("alarms/unshelve", { alarm, subject })),
              { "data-key": "unshelve" },
            )
          : button(
              "Shelve",
              then(() => shelve(one)),
              { "data-key": "shelve" },
            ),
      ],
    ),
  );
}

function subjectLink({ alarm, subject, site }, state) {
  const scope = { site: session.site ? undefined : site };
  const ofCamera =
    OF_CAMERAS.test(alarm) && state.cameras?.some((one) => one.camera === subject && !one.thermal);
  let href = session.site ? null : link("overview", scope);
  if (alarm === "hot_spot" && session.site) href = link("temperatures", { part: subject });
  else if (ofCamera) href = link("camera", { name: subject });
  else if (state.switches?.some((one) => one.switch === subject))
    href = link("switch", { ...scope, name: subject });
  return h(href ? "a.name" : "span.name", { href }, subject);
}

async function showPicture({ alarm, subject }) {
  const { events } = await get("events", { kind: "alarm", switch: subject, limit: 20 });
  const raised = events.find((event) => event.alarm === alarm && event.evidence);
  if (!raised) throw new Error("No picture was kept.");
  await showEvidence(raised);
}

function shelve({ alarm, subject }) {
  const fields = [reasonField(), field("For", choice(SHELF_HOURS, { name: "hours" }, 8))];
  return ask(`Shelve ${word(alarm).toLowerCase()} on ${subject}`, fields, "Shelve", ({ why, hours }) =>
    act("alarms/shelve", { alarm, subject, why, until: new Date(now() + hours * 3600_000) }),
  );
}
