// Teaches a switch its present position, and lists its lessons.

import { get } from "../api.js";
import { act, ask, button, notice } from "../dialogs.js";
import { h, update } from "../dom.js";
import { clock, word } from "../words.js";

export function lessonList(name, kind) {
  const list = h("ul.plain");

  async function load() {
    const undo = (number) => act("lessons/undo", { switch: name, number }).then(load);
    const row = (lesson) =>
      h(
        "li",
        { "data-key": lesson.number },
        h(
          "div",
          h("strong", word(lesson.position)),
          ` by ${lesson.by}`,
          h("small", clock(lesson.time)),
          lesson.objection && h("p.problem", `Not in use. ${lesson.objection}`),
        ),
        button("Undo", () => undo(lesson.number)),
      );
    update(list, (await get("lessons", { switch: name })).map(row));
  }

  function teach(position) {
    const mayInsist = position === "closed" && kind !== "earthing";
    const fields = [
      h(
        "p",
        `Say so only if you know that every pole of ${name} is fully ${position} now. It takes three pictures.`,
      ),
      mayInsist &&
        h("label", h("input", { type: "checkbox", name: "insist" }), " Insist, even if it reads as open"),
    ];
    return ask(`Teach ${name}`, fields, `It is ${position}`, async ({ insist }) => {
      await act("lessons", { switch: name, position, insist: Boolean(insist) });
      notice(`Taught: ${name} is ${position}.`);
      await load();
    });
  }

  load().catch((error) => update(list, h("li.problem", error.message)));
  const buttons = ["closed", "open"].map((position) => button(`Teach ${position}`, () => teach(position)));
  return [
    h("p.hint", "Teach the position that it is in now. That verifies it, and steadies its reading."),
    h("div.tools", buttons),
    list,
  ];
}
