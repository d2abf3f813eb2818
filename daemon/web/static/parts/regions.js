// Lets regions be drawn, moved and resized over a picture, by mouse, finger or keyboard.

import { h } from "../dom.js";
import { place } from "./pictures.js";

const SMALLEST = 0.008;
const KEY_STEP = 0.002;
const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };
// Which of x0, y0, x1 and y1 follow the pointer.
const GRIPS = { nw: [1, 1, 0, 0], ne: [0, 1, 1, 0], sw: [1, 0, 0, 1], se: [0, 0, 1, 1] };
const WHOLE = [1, 1, 1, 1];

const clamp = (value, least, most) => Math.min(Math.max(value, least), most);

function dragged(region, grip, [across, down]) {
  if (grip === WHOLE)
    [across, down] = [clamp(across, -region[0], 1 - region[2]), clamp(down, -region[1], 1 - region[3])];
  const [x0, y0, x1, y1] = region.map(
    (at, side) => +clamp(at + grip[side] * (side % 2 ? down : across), 0, 1).toFixed(4),
  );
  return [Math.min(x0, x1), Math.min(y0, y1), Math.max(x0, x1), Math.max(y0, y1)];
}

const usable = ([x0, y0, x1, y1]) => x1 - x0 >= SMALLEST && y1 - y0 >= SMALLEST;

function pointAt(layer, event) {
  const { left, top, width, height } = layer.getBoundingClientRect();
  return [(event.clientX - left) / width, (event.clientY - top) / height];
}

function drag(layer, press, box, region, grip, done) {
  const start = pointAt(layer, press);
  let latest = region;
  press.stopPropagation();
  layer.setPointerCapture(press.pointerId);
  layer.onpointermove = (event) => {
    latest = dragged(
      region,
      grip,
      pointAt(layer, event).map((at, axis) => at - start[axis]),
    );
    Object.assign(box.style, place(latest));
  };
  layer.onlostpointercapture = () => {
    layer.onpointermove = null;
    done(usable(latest) ? latest : null);
  };
}

// A drag on the bare picture makes a new region.
export function allowDrawing(layer, drawn) {
  layer.classList.toggle("drawing", Boolean(drawn));
  layer.onpointerdown = (press) => {
    if (!drawn || press.button) return;
    const region = [...pointAt(layer, press), ...pointAt(layer, press)];
    const box = layer.appendChild(h("div.region.editing", { style: place(region) }));
    drag(layer, press, box, region, GRIPS.se, (result) => {
      box.remove();
      if (result) drawn(result);
    });
  };
}

export function editableRegion(layer, label, region, kind, changed) {
  const take = (result) => {
    if (result && result !== region) changed((region = result));
    Object.assign(box.style, place(region));
  };
  const grab = (grip) => (press) => drag(layer, press, box, region, grip, take);
  const onkeydown = (event) => {
    if (!ARROWS[event.key]) return;
    event.preventDefault();
    const result = dragged(
      region,
      event.shiftKey ? GRIPS.se : WHOLE,
      ARROWS[event.key].map((way) => way * KEY_STEP),
    );
    take(usable(result) && result);
  };
  const grips = Object.entries(GRIPS).map(([corner, grip]) =>
    h("i", { class: corner, onpointerdown: grab(grip) }),
  );
  const attributes = { class: kind, style: place(region), tabindex: 0, "aria-label": `Region ${label}` };
  const box = h(
    "div.region.editing",
    { ...attributes, onpointerdown: grab(WHOLE), onkeydown },
    h("b", label),
    grips,
  );
  return box;
}
