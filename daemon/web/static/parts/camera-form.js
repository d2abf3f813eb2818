// Asks for a camera's address and login, tests them, and saves them.

import { send } from "../api.js";
import { act, form } from "../dialogs.js";
import { field, h } from "../dom.js";

// With a name, it replaces that camera's address and login.
export function cameraForm(name, saved) {
  const result = h("div");
  const fields = [
    field(
      "Name",
      h("input", {
        name: "camera",
        required: true,
        maxlength: 100,
        value: name,
        readonly: Boolean(name),
        placeholder: "bay1",
      }),
    ),
    field(
      "Address",
      h("input", {
        name: "url",
        required: true,
        autocomplete: "off",
        spellcheck: "false",
        placeholder: "rtsp://192.0.2.10:554/stream1",
      }),
      "RTSP, or HTTP for MJPEG and snapshots. Only its host is shown again.",
    ),
    h(
      "div.row",
      field("Username", h("input", { name: "username", autocomplete: "off" })),
      field("Password", h("input", { name: "password", type: "password", autocomplete: "new-password" })),
    ),
    result,
  ];

  async function submit({ camera, url, username, password }, action) {
    const connection = { url, username: username || null, password: password || null };
    if (action === "save") {
      camera = name ?? camera.trim();
      await act("cameras", { ...connection, camera, replace: Boolean(name) });
      return saved(camera);
    }
    result.replaceChildren(h("p.hint", "Waiting for a picture…"));
    const picture = await send("cameras/test", connection).finally(() => result.replaceChildren());
    const image = h("img", { src: `data:image/jpeg;base64,${picture.jpeg}`, alt: "The camera's picture" });
    result.append(h("figure", image, h("figcaption", `It works: ${picture.width} × ${picture.height} px`)));
  }

  return form(
    fields,
    [
      h("button", { value: "test", formnovalidate: true }, "Test"),
      h("button.main", { value: "save" }, "Save camera"),
    ],
    submit,
  );
}
