import { address, get, may } from "../api.js";
import { act, button, notice } from "../dialogs.js";
import { empty, h, panel, update } from "../dom.js";
import { reading } from "../parts/pictures.js";
import { clock, link } from "../words.js";

const LABELS = [
  ["c", "closed", "Closed"],
  ["o", "open", "Open"],
  ["i", "intermediate", "Between ends"],
  ["n", "no-switch", "No switch"],
  ["d", null, "Discard"],
];

export default async function show(page, { signal }) {
  const teaching = h("input", { type: "checkbox", checked: true });
  const [summary, tools, body] = [h("span.summary"), h("span"), h("div")];
  const engineer = may("engineer");
  page.append(
    panel(["Review", summary], engineer && [h("label", teaching, " Teach as well as label"), tools], body),
  );
  let skip = 0;

  async function load() {
    const {
      waiting,
      labelled,
      doubts: [doubt],
    } = await get("review", { skip });
    if (!doubt && skip) return skipTo(0);
    update(summary, `${waiting} waiting, ${labelled} labelled`);
    update(
      tools,
      labelled > 0 && h("a.button", { href: address("review.zip"), download: true }, "Export data set"),
    );
    update(body, doubt ? card(doubt) : empty("Nothing waits. Crops that the reader cannot judge come here."));
  }

  function skipTo(place) {
    skip = place;
    return load();
  }

  async function judge(doubt, label, text) {
    const teach = teaching.checked && (label === "open" || label === "closed");
    await act("review", { id: doubt.id, label, teach });
    notice(
      `${doubt.switch}: ${label ? `${teach ? "taught" : "labelled"} ${text.toLowerCase()}` : "discarded"}.`,
    );
    await load();
  }

  function card(doubt) {
    const key = (letter, text, work) =>
      button([h("kbd", letter.toUpperCase()), text], work, { "aria-keyshortcuts": letter });
    const crop = (pole) =>
      h(
        "figure.crop",
        h("img", { src: `data:image/png;base64,${pole.png}`, alt: "" }),
        h("figcaption", h("b", `Pole ${pole.pole}`), reading(pole)),
      );
    return h(
      "div.doubt",
      { "data-key": doubt.id },
      h(
        "p",
        h("a.name", { href: link("switch", { name: doubt.switch }) }, doubt.switch),
        ` on ${doubt.camera}, ${clock(doubt.time)}`,
      ),
      h("div.crops", doubt.poles.map(crop)),
      engineer &&
        h("p.hint", "Answer only if every pole shows it plainly. If you cannot tell either, discard it."),
      h(
        "div.tools",
        engineer && LABELS.map(([letter, label, text]) => key(letter, text, () => judge(doubt, label, text))),
        key("s", "Skip", () => skipTo(skip + 1)),
      ),
    );
  }

  addEventListener(
    "keydown",
    (event) => {
      const other =
        event.repeat ||
        event.ctrlKey ||
        event.metaKey ||
        event.altKey ||
        document.querySelector("dialog, main [inert]");
      if (!other) body.querySelector(`[aria-keyshortcuts="${CSS.escape(event.key.toLowerCase())}"]`)?.click();
    },
    { signal },
  );
  await load();
}
