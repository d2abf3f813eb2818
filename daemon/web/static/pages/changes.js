import { get } from "../api.js";
import { button } from "../dialogs.js";
import { empty, h, panel, table, update } from "../dom.js";
import { clock, word } from "../words.js";

export default async function show(page) {
  const changes = [];

  async function load(before) {
    const answer = await get("changes", { before });
    changes.push(...answer.changes);
    const list = changes.length
      ? table(["Time", "By", "Change", "Details"], changes.map(row))
      : empty("Nobody has changed anything yet.");
    update(
      page,
      panel(
        "Changes",
        null,
        list,
        answer.next &&
          h(
            "div.tools.more",
            button("Older changes", () => load(answer.next)),
          ),
      ),
    );
  }

  await load();
}

function row({ time, by, signed_in: signedIn, address, action, details, why }) {
  const text = (value) => (typeof value === "object" ? Object.keys(value).join(" ") : value);
  const facts = Object.entries({ ...details, reason: why }).filter(([key, value]) => value && key !== "id");
  return h(
    "tr",
    h("td.time", clock(time)),
    h("td", { title: address }, by, !signedIn && h("small", " (not signed in)")),
    h("td", word(action)),
    h(
      "td",
      facts.map(([key, value]) => h("span.fact", h("small", `${key} `), value !== true && text(value))),
    ),
  );
}
