import { get, may } from "../api.js";
import { ask, button } from "../dialogs.js";
import { empty, h, panel, update } from "../dom.js";
import { acknowledge, alarmRow, inOrder } from "../parts/alarms.js";
import { count } from "../words.js";

export default function show(page, { live, signal }) {
  const list = (alarms, none) =>
    alarms.length
      ? h(
          "ul.plain",
          alarms.map((one) => alarmRow(one, live)),
        )
      : empty(live.lost ? "Not known." : none);

  // Only those that were on the page at the click: one that comes meanwhile stays unacknowledged.
  const acknowledgeAll = (alarms) =>
    ask(
      "Acknowledge all",
      h("p", `Acknowledge the ${count(alarms.length, "alarm")} that you have seen?`),
      "Acknowledge",
      async () => {
        for (const one of alarms) await acknowledge(one);
        await live.refresh();
      },
    );

  let alarms = [];
  live.watch(signal, async (state) => {
    alarms = inOrder(state.alarms ?? (await get("alarms").catch(() => alarms)));
    const standing = alarms.filter((one) => !one.shelved_until);
    const unseen = standing.filter((one) => !one.acknowledged);
    const all =
      may("operator") &&
      unseen.length > 1 &&
      button(`Acknowledge all ${unseen.length}`, () => acknowledgeAll(unseen));
    update(
      page,
      panel("Standing alarms", all, list(standing, "No alarms.")),
      panel(
        "Shelved",
        null,
        list(
          alarms.filter((one) => one.shelved_until),
          "Nothing is shelved.",
        ),
      ),
    );
  });
}
