import { send } from "../api.js";
import { form } from "../dialogs.js";
import { field, h, panel } from "../dom.js";

export default function show(page, { signedIn }) {
  const name = h("input", { name: "name", required: true, autocomplete: "username", autocapitalize: "none" });
  const password = h("input", {
    name: "password",
    type: "password",
    required: true,
    autocomplete: "current-password",
  });
  const fields = [field("Name", name), field("Password", password)];
  document.title = "Sign in · Bladewatch";
  page.append(
    panel(
      "Bladewatch",
      null,
      form(fields, h("button.main", "Sign in"), (values) => send("session", values).then(signedIn)),
    ),
  );
  name.focus();
}
