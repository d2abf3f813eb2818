import { get, may } from "../api.js";
import { empty, h, panel, table, update } from "../dom.js";
import { cameraForm } from "../parts/camera-form.js";
import { tag } from "../parts/marks.js";
import { link, sortedBy, word } from "../words.js";

export default async function show(page, { live, signal }) {
  const { cameras } = await get("setup");
  const list = h("div");
  const add = may("engineer")
    ? cameraForm(null, (name) => (location.hash = link("camera", { name })))
    : empty("Only an engineer can change the set-up.");
  page.append(panel("Cameras", null, list), panel("Add a camera", null, add));

  live.watch(signal, (state) => {
    const row = ({ camera, address, thermal }) => {
      const health = state.cameras.find((one) => one.camera === camera);
      const switches = state.switches.filter((one) => one.cameras.includes(camera));
      const names = switches.map((one) => `${one.switch}${one.provisional ? " (provisional)" : ""}`);
      return h(
        "tr",
        h(
          "td",
          h("a.name", { href: thermal ? link("temperatures") : link("camera", { name: camera }) }, camera),
        ),
        h("td", address),
        h(
          "td",
          { title: health?.detail },
          health?.trouble ? tag("invalid", word(health.trouble)) : "Working",
        ),
        h("td", thermal ? "Thermal" : names.join(", ") || "None yet"),
      );
    };
    const none = empty(
      "No cameras yet. Add one, then mark its switches in its picture and teach their positions.",
    );
    update(
      list,
      cameras.length
        ? table(["Camera", "Address", "Health", "Switches"], sortedBy("camera", cameras).map(row))
        : none,
    );
  });
}
