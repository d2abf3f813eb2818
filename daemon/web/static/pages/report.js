import { get } from "../api.js";
import { button } from "../dialogs.js";
import { empty, h, panel, table } from "../dom.js";
import { tag, verdict } from "../parts/marks.js";
import { clock, count, sortedBy, zone } from "../words.js";

export default async function show(page) {
  const { site, time, switches, config_sha256: digest } = await get("report");
  const verified = (ends) =>
    switches.filter((one) => Object.values(one.ends).filter((end) => end.verified).length === ends).length;
  const heads = ["Switch", "Camera", "At that time", "Closed", "Open", "Notes"];
  page.append(
    panel(
      `Commissioning report: ${site}`,
      button("Print", () => print()),
      h(
        "p",
        `${clock(time)} ${zone()}. Of ${count(switches.length, "switch", "switches")}, ${verified(2)} verified in both positions, ${verified(1)} in one, and ${verified(0)} in neither.`,
      ),
      switches.length ? table(heads, sortedBy("switch", switches).map(row)) : empty("No switches yet."),
      h(
        "p.hint",
        "A position is verified once an engineer has taught it with the present regions, view and model. Bladewatch is advisory, and no proof of isolation.",
      ),
      h("p.hint", `Settings: SHA-256 ${digest}`),
      h(
        "div.signatures",
        ["Engineer", "Date", "Signature"].map((label) => h("span", label)),
      ),
    ),
  );
}

function row(one) {
  const { tone, says, because } = verdict(one);
  const gaps = [
    one.provisional && "Accept its regions",
    one.poles.length < 3 && `Only ${count(one.poles.length, "pole")} watched`,
    !one.sweep && "No sweep: open means only a clear gap",
  ];
  return h(
    "tr",
    h("td", h("span.name", one.switch), one.kind === "earthing" && h("small", "earthing")),
    h("td", one.cameras.join(", ")),
    h("td", tag(tone, says), h("small", because)),
    ["closed", "open"].map((position) => end(one.ends[position])),
    h(
      "td",
      gaps.map((gap) => gap && h("small", gap)),
    ),
  );
}

function end({ verified, taught_at: taughtAt, taught_by: by, operated_at: operatedAt }) {
  const day = (time) => clock(time).slice(0, 10);
  const lesson = taughtAt
    ? `Taught ${day(taughtAt)} by ${by}${verified ? "" : ", but that does not hold now"}`
    : "Never taught";
  return h(
    "td",
    verified ? h("strong", "✓ Verified") : tag("questionable", "✗ Not verified"),
    h("small", lesson),
    h("small", operatedAt ? `Travel seen ${day(operatedAt)}` : "No recent travel seen"),
  );
}
