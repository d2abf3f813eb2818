import { form } from "../dialogs.js";
import { choice, field, h, panel } from "../dom.js";
import { csvLink, eventList, KINDS } from "../parts/events.js";
import { link, word } from "../words.js";

export default function show(page, context) {
  const { query, scope, live } = context;
  const instant = (local) => (Date.parse(local) ? new Date(local).toISOString() : null);
  const search = {
    ...scope,
    switch: query.switch,
    kind: query.kind,
    since: instant(query.since),
    until: instant(query.until),
  };
  const time = (name) => h("input", { name, type: "datetime-local", value: query[name] });
  const fields = [
    live.site && field("Switch", h("input", { name: "switch", value: query.switch, placeholder: "All" })),
    field(
      "Kind",
      choice([["", "All"], ...KINDS.map((kind) => [kind, word(kind)])], { name: "kind" }, query.kind),
    ),
    field("From", time("since")),
    field("Until", time("until")),
  ];
  const filter = form(
    fields,
    h("button", "Show"),
    (values) => (location.hash = link("history", { ...scope, ...values })),
  );
  filter.className = "filter";
  page.append(panel("History", csvLink(search), filter, eventList(search, context)));
}
