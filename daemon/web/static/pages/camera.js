import { get, may } from "../api.js";
import { act, ask, button, dialog, notice } from "../dialogs.js";
import { choice, empty, field, h, panel, update } from "../dom.js";
import { cameraForm } from "../parts/camera-form.js";
import { editor } from "../parts/editor.js";
import { lessonList } from "../parts/lessons.js";
import { tag, verdict } from "../parts/marks.js";
import { draw, followCamera, place } from "../parts/pictures.js";
import { capital, count, link, word } from "../words.js";

const ZOOMS = [
  [100, "Fit"],
  [200, "Zoom 2×"],
  [400, "Zoom 4×"],
];

export default async function show(page, { query, live, signal }) {
  const camera = query.name;
  const engineer = may("engineer");
  const [canvas, marks, layer, problemLine] = [
    h("canvas"),
    h("div.layer"),
    h("div.layer"),
    h("p.hint", "Waiting for a picture…"),
  ];
  const stage = h("div.stage", canvas, marks, layer);
  const zoom = choice(ZOOMS, {
    "aria-label": "Zoom",
    onchange: () => (stage.style.width = `${zoom.value}%`),
  });
  const tools = engineer && [
    button("Accept view", acceptView),
    button("Change address", changeAddress),
    button("Remove camera", remove),
  ];
  const [side, switchList, proposalList] = [h("aside"), h("div"), h("div", empty("Waiting for a picture…"))];
  page.append(panel(`Camera ${camera}`, [zoom, tools], problemLine, h("div.viewport", stage)), side);

  let [picture, saved, proposals, editing, chosen] = [null, [], null, null, query.switch];
  await list();
  live.watch(signal, showSwitches);
  followCamera(camera, signal, (latest) => {
    const first = !picture && latest.picture;
    picture = latest.picture;
    problemLine.className = "problem";
    problemLine.textContent = capital(latest.problem ?? "");
    stage.classList.toggle("outdated", Boolean(latest.problem));
    if (picture) draw(canvas, picture);
    if (first && engineer) propose();
    showMarks();
  });

  function showMarks() {
    const mark = (kind, region, label) =>
      h("div.region", { class: kind, style: place(region) }, h("b", label));
    const shown =
      picture?.poles.filter(
        (pole) => pole.switch !== editing?.name && saved.some((one) => one.switch === pole.switch),
      ) ?? [];
    update(
      marks,
      shown.map(({ regions: [region, sweep], switch: name, pole, position }) => [
        sweep && mark("sweep", sweep),
        mark(
          !position && "unread",
          region,
          `${name} ${pole}: ${position ? word(position).toLowerCase() : "?"}`,
        ),
      ]),
      !editing &&
        proposals?.map((one, n) =>
          Object.entries(one.poles).map(([pole, region]) =>
            mark("proposed", region, `Proposal ${n + 1} ${pole}`),
          ),
        ),
    );
  }

  async function list() {
    const { switches } = await get("setup");
    saved = switches.filter((one) => Object.values(one.poles).some((pole) => pole.camera === camera));
    const taught = engineer && saved.find((one) => one.switch === chosen);
    side.replaceChildren(
      panel(
        "Switches",
        engineer && button("Draw a switch", () => edit({ poles: {} }), { class: "main" }),
        switchList,
      ),
      taught ? panel(`Teach ${chosen}`, null, lessonList(chosen, taught.kind)) : "",
      engineer ? panel("Proposed by EMB-YOLO", button("Look again", propose), proposalList) : "",
    );
    showSwitches();
  }

  function showSwitches() {
    const row = (one) => {
      const name = one.switch;
      const state = live.state?.switches.find((state) => state.switch === name);
      const { tone, says, because } = verdict(state ?? { reason: "starting" });
      const poles = Object.entries(one.poles).map(([pole, { region, sweep }]) => [pole, { region, sweep }]);
      const own = Object.values(one.poles).every((pole) => pole.camera === camera);
      return h(
        "li",
        { "data-key": name },
        h(
          "div",
          h("a.name", { href: link("switch", { name }) }, name),
          " ",
          tag(tone, says),
          h("small", because ?? (state.verified ? "Verified" : "Not verified")),
        ),
        engineer &&
          h(
            "div.tools",
            button("Teach", () => {
              chosen = name;
              return list();
            }),
            own && button("Adjust", () => edit({ ...one, poles: Object.fromEntries(poles), saved: true })),
            button("Remove", () => removeSwitch(name)),
          ),
      );
    };
    update(
      switchList,
      saved.length ? h("ul.plain", saved.map(row)) : empty("None yet. Use a proposal, or draw one."),
    );
  }

  async function propose() {
    proposals = null;
    update(proposalList, empty("Looking…"));
    try {
      proposals = await get("switches/proposed", { camera });
    } catch (error) {
      return update(proposalList, empty(capital(error.message)));
    }
    const row = (one, n) => {
      const poles = Object.entries(one.poles).map(([pole, region]) => [pole, { region }]);
      const about = h("small", `${count(poles.length, "pole")}, score ${Math.round(100 * one.score)}%`);
      return h(
        "li",
        h("div", h("strong", `Proposal ${n + 1}`), about),
        button("Use", () => edit({ poles: Object.fromEntries(poles) })),
      );
    };
    update(
      proposalList,
      proposals.length
        ? h("ul.plain", proposals.map(row))
        : empty("It finds no further switch in this picture."),
    );
    showMarks();
  }

  function edit(draft) {
    const ending = new AbortController();
    editing = { name: draft.switch };
    const done = async (name) => {
      ending.abort();
      [editing, chosen] = [null, name ?? chosen];
      if (name) {
        notice(`Saved ${name}. Now teach its position.`);
        propose();
      }
      await Promise.all([list(), live.refresh()]);
    };
    side.replaceChildren(
      editor(camera, draft, layer, () => picture, AbortSignal.any([signal, ending.signal]), done),
    );
    showMarks();
  }

  function removeSwitch(name) {
    const text = h("p", "It will no longer be watched. Its history and its lessons stay.");
    return ask(`Remove ${name}`, text, "Remove switch", () =>
      act("switches/remove", { switch: name }).then(list),
    );
  }

  function acceptView() {
    const presets = [...new Set(saved.map((one) => one.view ?? ""))].map((view) => [view, view || "Fixed"]);
    const fields = [
      h(
        "p",
        "What the camera shows now becomes its reference. Every region must lie on its own pole. Its switches then have to be taught again.",
      ),
      presets.some(([view]) => view) &&
        field("The preset that is showing", choice(presets, { name: "preset" })),
    ];
    return ask("Accept view", fields, "Accept", async ({ preset }) => {
      await act("cameras/accept-view", { camera, preset: preset || null });
      notice("The view is accepted.");
    });
  }

  function changeAddress() {
    const box = dialog(
      "Change address and login",
      cameraForm(camera, () => box.close()),
    );
  }

  function remove() {
    return ask(
      `Remove ${camera}`,
      h("p", "It will be taken out of the site's file."),
      "Remove camera",
      async () => {
        if (saved.length) throw new Error("Remove its switches first.");
        await act("cameras/remove", { camera });
        location.hash = link("setup");
      },
    );
  }
}
