// Builds and updates the page. Text only ever becomes a text node, so no name can turn into markup.

const SVG = "http://www.w3.org/2000/svg";
const HANDLERS = ["onclick", "oninput", "onchange", "onsubmit"];

export const h = (tag, ...rest) => build(tag, (name) => document.createElement(name), rest);
export const svg = (tag, ...rest) => build(tag, (name) => document.createElementNS(SVG, name), rest);

function build(tag, create, rest) {
  const [name, ...classes] = tag.split(".");
  const element = create(name);
  const { class: more, ...attributes } = rest[0]?.constructor === Object ? rest.shift() : {};
  if (more) classes.push(more);
  if (classes.length) element.setAttribute("class", classes.join(" "));
  for (const [key, value] of Object.entries(attributes)) {
    if (key.startsWith("on")) element[key] = value;
    else if (key === "style") Object.assign(element.style, value);
    else if (value !== false && value != null) element.setAttribute(key, value === true ? "" : value);
  }
  element.append(...nodes(rest));
  return element;
}

const nodes = (children) =>
  children
    .flat(Infinity)
    .filter((child) => child || child === 0)
    .map((child) => (child instanceof Node ? child : document.createTextNode(child)));

// Changes only what differs, so that focus, selection and a click in progress survive each refresh.
// An element with another `data-key` is replaced: a click must never land on the next alarm instead.
export function update(parent, ...children) {
  const wanted = nodes(children);
  while (parent.childNodes.length > wanted.length) parent.lastChild.remove();
  wanted.forEach((node, index) => {
    const old = parent.childNodes[index];
    if (!old) parent.append(node);
    else if (!alike(old, node)) old.replaceWith(node);
    else if (old.nodeType !== Node.TEXT_NODE) patch(old, node);
    else if (old.data !== node.data) old.data = node.data;
  });
}

const alike = (old, node) =>
  old.nodeName === node.nodeName && old.dataset?.key === node.dataset?.key && node.nodeName !== "CANVAS";

function patch(old, node) {
  for (const name of old.getAttributeNames()) if (!node.hasAttribute(name)) old.removeAttribute(name);
  for (const { name, value } of node.attributes) {
    if (old.getAttribute(name) === value) continue;
    if (name === "style") old.style.cssText = value;
    else old.setAttribute(name, value);
  }
  for (const name of HANDLERS) old[name] = node[name];
  update(old, ...node.childNodes);
}

export const panel = (title, tools, ...body) =>
  h("section.panel", h("header", h("h2", title), h("div.tools", tools)), body);

export const empty = (...text) => h("p.empty", text);

export const table = (heads, rows) =>
  h(
    "div.scroll",
    h(
      "table",
      h(
        "thead",
        h(
          "tr",
          heads.map((head) => h("th", head)),
        ),
      ),
      h("tbody", rows),
    ),
  );

export const field = (label, control, hint) =>
  h("label.field", h("span", label), control, hint && h("small", hint));

export const choice = (options, attributes = {}, chosen = undefined) =>
  h(
    "select",
    attributes,
    options.map(([value, label]) => h("option", { value, selected: value === chosen }, label)),
  );
