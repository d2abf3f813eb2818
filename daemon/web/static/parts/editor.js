// Draws or adjusts one switch on its camera's picture, and shows what the daemon would read.

import { repeat, send } from "../api.js";
import { act, button, form } from "../dialogs.js";
import { choice, field, h, panel, update } from "../dom.js";
import { word } from "../words.js";
import { crop } from "./pictures.js";
import { allowDrawing, editableRegion } from "./regions.js";

const POLE_NAMES = ["A", "B", "C"];
const LETTERS = POLE_NAMES.map((name) => [name, `Pole ${name}`]);
const RETRY_MS = 3000;
const LEAST_PX = 100;
const KINDS = [
  ["disconnector", "Disconnector"],
  ["earthing", "Earthing switch"],
];

// `draft` has `poles`, and may have `switch`, `kind`, `view` and `saved`. `done` gets the saved name, if any.
export function editor(camera, draft, layer, latestPicture, signal, done) {
  const { poles } = draft;
  const readings = h("div.poles");
  let [edits, triedEdits, triedAt, letterings] = [0, -1, 0, 0];

  const drawing = () => {
    const { kind, view } = Object.fromEntries(new FormData(fields));
    const inOrder = Object.fromEntries(Object.entries(poles).toSorted());
    return { camera, poles: inOrder, kind, view: view || null };
  };
  const changed = () => {
    edits += 1;
    readings.inert = true;
  };

  function showRegions() {
    const free = Object.keys(poles).length < 3 && POLE_NAMES.find((name) => !poles[name]);
    const box =
      (key) =>
      ([name, pole]) =>
        pole[key]
          ? [
              editableRegion(layer, key === "sweep" ? `${name} sweep` : name, pole[key], key, (region) => {
                pole[key] = region;
                changed();
              }),
            ]
          : [];
    layer.replaceChildren(...["sweep", "region"].flatMap((key) => Object.entries(poles).flatMap(box(key))));
    allowDrawing(
      layer,
      free &&
        ((region) => {
          poles[free] = { region };
          showRegions();
        }),
    );
    hint.textContent = free
      ? `Drag a box tightly around pole ${free}: its closed blade and both contact heads.`
      : "Drag a box or its corners to adjust it. Arrow keys move it, and with Shift resize it.";
    changed();
    if (!Object.keys(poles).length) readings.replaceChildren();
  }

  function swap(one, other) {
    [poles[one], poles[other]] = [poles[other], poles[one]];
    if (!poles[one]) delete poles[one];
    letterings += 1;
    showRegions();
  }

  function showPole(seen) {
    const [picture, pole] = [latestPicture(), poles[seen.pole]];
    const [x0, y0, x1, y1] = pole.region;
    const length = Math.round(Math.max((x1 - x0) * picture.width, (y1 - y0) * picture.height));
    const sweep = [x0 - 0.01, y0 - (y1 - y0), x1 + 0.01, y1 + 0.01].map(
      (at) => +Math.min(Math.max(at, 0), 1).toFixed(4),
    );
    return h(
      "div",
      { "data-key": `${seen.pole} ${letterings}` },
      crop(picture, seen),
      length < LEAST_PX &&
        h("p.problem", `Only ${length} px long. It needs ${LEAST_PX}: zoom the camera in.`),
      h(
        "div.tools",
        POLE_NAMES.includes(seen.pole) &&
          choice(
            LETTERS,
            { "aria-label": "Letter", onchange: ({ target }) => swap(seen.pole, target.value) },
            seen.pole,
          ),
        button(
          pole.sweep ? "Remove sweep" : "Add sweep",
          () => {
            pole.sweep = pole.sweep ? null : sweep;
            showRegions();
          },
          {
            title: "A second region over the whole travel, for a blade that leaves the first one early",
          },
        ),
        button("Remove pole", () => {
          delete poles[seen.pole];
          showRegions();
        }),
      ),
    );
  }

  async function read() {
    const due = edits !== triedEdits || (Date.now() - triedAt > RETRY_MS && !document.hidden);
    if (!due || !Object.keys(poles).length || !latestPicture()) return;
    triedEdits = edits;
    try {
      const answer = await send("switches/try", { ...drawing(), switch: draft.saved ? draft.switch : null });
      if (edits !== triedEdits) return;
      const obstacle =
        answer.obstacle &&
        h("p.problem", `${word(answer.obstacle)}. Once the regions are saved, accept the view.`);
      update(readings, answer.poles.map(showPole), obstacle);
      readings.inert = false;
    } catch (error) {
      readings.replaceChildren(h("p.problem", error.message));
    }
    triedAt = Date.now();
  }

  async function save(values) {
    if (!Object.keys(poles).length) throw new Error("Draw at least one pole.");
    const name = draft.saved ? draft.switch : values.name.trim();
    await act("switches", { ...drawing(), switch: name, replace: Boolean(draft.saved) });
    await done(name);
  }

  const hint = h("p.hint");
  const fields = form(
    [
      field(
        "Name",
        h("input", {
          name: "name",
          required: true,
          maxlength: 100,
          value: draft.switch,
          disabled: draft.saved,
        }),
      ),
      h(
        "div.row",
        field("Kind", choice(KINDS, { name: "kind", onchange: changed }, draft.kind)),
        field("Pan-tilt preset", h("input", { name: "view", value: draft.view, placeholder: "none" })),
      ),
      readings,
      draft.saved && h("p.hint", "With changed regions, each position has to be taught again."),
    ],
    [h("button.main", "Save switch"), button("Cancel", () => done())],
    save,
  );
  showRegions();
  repeat(signal, 100, read);
  signal.addEventListener("abort", () => {
    allowDrawing(layer, null);
    layer.replaceChildren();
  });
  return panel(draft.saved ? `Adjust ${draft.switch}` : "New switch", null, hint, fields);
}
