// A camera's latest picture, and the poles' crops cut from it.

import { get, repeat } from "../api.js";
import { h } from "../dom.js";
import { span, word } from "../words.js";
import { tag } from "./marks.js";

const POLL_MS = 700;
const OLD_S = 5;

// Calls `show` with {picture, problem}. After a problem, the last picture stays, marked as old.
export function followCamera(camera, signal, show) {
  let picture;
  repeat(signal, POLL_MS, async () => {
    if (document.hidden) return;
    let problem;
    try {
      const answer = await get("cameras/picture", { camera, unless: picture?.id });
      picture = { ...answer, image: answer.jpeg ? await decode(answer.jpeg) : picture.image };
      if (picture.age_s > OLD_S) problem = `This picture is ${span(picture.age_s)} old.`;
    } catch (error) {
      problem = error.message;
    }
    if (!signal.aborted) show({ picture, problem });
  });
}

async function decode(jpeg) {
  const image = h("img", { src: `data:image/jpeg;base64,${jpeg}` });
  await image.decode();
  return image;
}

export function draw(canvas, { image, width, height }, [x0, y0, x1, y1] = [0, 0, 1, 1]) {
  [canvas.width, canvas.height] = [(x1 - x0) * width, (y1 - y0) * height].map((side) =>
    Math.max(Math.round(side), 1),
  );
  canvas.getContext("2d").drawImage(image, -x0 * width, -y0 * height);
  return canvas;
}

export function place([x0, y0, x1, y1]) {
  const [left, top, width, height] = [x0, y0, x1 - x0, y1 - y0].map((share) => `${100 * share}%`);
  return { left, top, width, height };
}

export function reading({ position, reason, scores }) {
  const ranked = Object.entries(scores).toSorted((one, other) => other[1] - one[1]);
  const odds = ranked.slice(0, 2).filter(([, score]) => score >= 0.05);
  const doubt = !reason || reason === "unreadable" ? "Cannot tell" : word(reason);
  return [
    position ? h("strong", word(position)) : tag("questionable", doubt),
    h(
      "small",
      odds.map(([name, score]) => `${name.replace("_", " ")} ${Math.round(100 * score)}%`).join(", "),
    ),
  ];
}

export const crop = (picture, pole) =>
  h(
    "figure.crop",
    draw(h("canvas"), picture, pole.regions[0]),
    h("figcaption", h("b", `Pole ${pole.pole}`), reading(pole)),
  );
