// Questions, notices, and actions that carry their author.

import { send, session } from "./api.js";
import { field, h } from "./dom.js";
import { capital } from "./words.js";

const NOTICE_MS = 5000;
const CANCELLED = new Error("Cancelled.");

export function notice(text, failed = false) {
  const close = h("button", { "aria-label": "Dismiss", onclick: () => note.remove() }, "×");
  const note = h("div.notice", { class: failed && "failed" }, h("span", capital(text)), close);
  document.getElementById("notices").replaceChildren(note);
  if (!failed) setTimeout(() => note.remove(), NOTICE_MS);
}

export function dialog(title, body, kind = "") {
  const close = h("button", { "aria-label": "Close", onclick: () => box.close() }, "×");
  const box = h(
    "dialog",
    { class: kind, onclose: () => box.remove() },
    h("header", h("h2", title), close),
    body,
  );
  document.body.append(box);
  box.showModal();
  (box.querySelector("input, select, form button") ?? close).focus();
  return box;
}

// A form whose refusal shows in place, so that nothing typed is lost.
export function form(fields, buttons, submit) {
  const problem = h("p.problem", { role: "alert" });
  const onsubmit = async (event) => {
    event.preventDefault();
    const values = Object.fromEntries(new FormData(event.target));
    problem.textContent = "";
    await whileBusy(
      event.submitter,
      () => submit(values, event.submitter.value),
      (text) => problem.append(text),
    );
  };
  return h("form", { onsubmit }, fields, problem, h("div.tools", buttons));
}

// Resolves to whether it was carried out.
export function ask(title, fields, label, submit) {
  return new Promise((resolve) => {
    const cancel = h("button", { type: "button", onclick: () => box.close() }, "Cancel");
    const carryOut = async (values) => {
      await submit(values);
      resolve(true);
      box.close();
    };
    const box = dialog(title, form(fields, [h("button.main", label), cancel], carryOut));
    box.addEventListener("close", () => resolve(false));
  });
}

export function button(label, work, attributes = {}) {
  const onclick = (event) => whileBusy(event.currentTarget, work, (text) => notice(text, true));
  return h("button", { type: "button", ...attributes, onclick }, label);
}

async function whileBusy(control, work, complain) {
  if (control.inert) return;
  control.inert = true;
  try {
    await work();
  } catch (error) {
    if (error !== CANCELLED) complain(capital(error.message));
  } finally {
    control.inert = false;
  }
}

export const author = () => session.name ?? sessionStorage.getItem("author");

export function askAuthor() {
  const input = h("input", {
    name: "name",
    required: true,
    maxlength: 100,
    pattern: ".*\\S.*",
    value: author(),
  });
  const fields = field(
    "Your name",
    input,
    "This daemon has no accounts. Changes are recorded under this name.",
  );
  return ask("Who is at the console?", fields, "Continue", ({ name }) =>
    sessionStorage.setItem("author", name),
  );
}

export async function act(route, body) {
  if (!author() && !(await askAuthor())) throw CANCELLED;
  return send(route, { ...body, by: author() });
}

export const reasonField = () => field("Reason", h("input", { name: "why", required: true, maxlength: 500 }));
