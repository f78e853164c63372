// Building elements and wording numbers. The archive's text only ever becomes text nodes.

const $ = (id) => document.getElementById(id);
const isNarrow = () => matchMedia("(max-width: 900px)").matches;
const number = (value) => value.toLocaleString("en");
const plural = (count, one, many = `${one}s`) => `${number(count)} ${count === 1 ? one : many}`;
const stories = (count) => plural(count, "story", "stories");
const range = (length) => Array.from({ length }, (_, index) => index);
const sum = (values) => values.reduce((total, value) => total + value, 0);
const largest = (values) => values.reduce((most, value) => Math.max(most, value), 0);
const percent = (part, whole) => `${Number(((100 * part) / whole).toPrecision(2))}%`;
const viewWidth = () => innerWidthOf($("view"));

function fill(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) element.addEventListener(name.slice(2), value);
    else if (value !== false && value != null) element.setAttribute(name, value);
  }
  element.append(...children.flat(Infinity).filter(Boolean));
  return element;
}

// h("p.muted", { title: "…" }, "text", element). The attributes may be left out.
function h(selector, ...children) {
  const [tag, ...classes] = selector.split(".");
  const element = document.createElement(tag);
  element.classList.add(...classes);
  return fill(element, children[0]?.constructor === Object ? children.shift() : {}, children);
}

function svg(tag, attributes, ...children) {
  return fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
}

function replace(parent, ...children) {
  parent.replaceChildren();
  fill(parent, {}, children);
}

// `options` are pairs of a value and its wording. `onChange` gets the value as text.
function choice(label, options, chosen, onChange, disabled = false) {
  const items = options.map(([value, text]) => h("option", { value, selected: `${value}` === `${chosen ?? ""}` }, text));
  const onchange = (event) => onChange(event.target.value);
  return h("label", h("span", label), h("select", { "aria-label": label, onchange, disabled }, items));
}

// The marks of a picture take one stop of the Tab key, and the arrow keys move among them.
function pickable(marks) {
  marks.forEach((mark, place) => {
    function onkeydown(event) {
      const step = { ArrowRight: 1, ArrowDown: 1, ArrowLeft: -1, ArrowUp: -1 }[event.key];
      if (step) marks.at((place + step) % marks.length).focus();
      else if (["Enter", " "].includes(event.key)) mark.dispatchEvent(new MouseEvent("click", { bubbles: true }));
      else return;
      event.preventDefault();
    }
    fill(mark, { role: "button", tabindex: place ? -1 : 0, "aria-label": mark.querySelector("title").textContent, onkeydown }, []);
  });
  return marks;
}

// Controls are drawn anew at each change, and the keyboard should stay where it was.
function keepingFocus(parent, draw) {
  const controls = () => [...parent.querySelectorAll("select, input, button, [tabindex]")];
  const place = controls().indexOf(document.activeElement);
  draw();
  controls()[place]?.focus({ preventScroll: true });
}

function innerWidthOf(element) {
  const { paddingLeft, paddingRight } = getComputedStyle(element);
  return element.clientWidth - parseFloat(paddingLeft) - parseFloat(paddingRight);
}

// The first rows of a list, and a button for more.
function paged(items, draw, step, nothing = "None") {
  if (!items.length) return h("p.muted.nothing", nothing);
  const list = h("div.list");
  const more = h("button.more", { onclick: () => extend(Math.max(step, 25)) });
  function extend(count) {
    list.append(...items.slice(list.childElementCount, list.childElementCount + count).map((item) => draw(item)));
    more.textContent = `Show more (${number(items.length - list.childElementCount)})`;
    more.hidden = list.childElementCount === items.length;
  }
  extend(step);
  return h("div", list, more);
}

const empty = (message) => h("p.empty", message);
