// Taking things away: tables by the clipboard or as CSV, and pictures as SVG or PNG.

// As in `export`: an apostrophe keeps a spreadsheet from running text as a formula, wherever it splits the line.
const FORMULA = /^(?=\s*[=+\-@])|(?<=[,;\t\r\n])(?="*[=+\-@])/g;
const PICTURE_STYLES = ["fill", "fill-opacity", "stroke", "stroke-width", "stroke-dasharray", "paint-order", "font-family", "font-size", "font-weight", "text-anchor"];

function delimited(rows, separator) {
  function cell(value) {
    if (typeof value !== "string") return value ?? "";
    const text = value.replace(FORMULA, "'");
    return /["\r\n]/.test(text) || text.includes(separator) ? `"${text.replaceAll('"', '""')}"` : text;
  }
  return rows.map((row) => `${row.map(cell).join(separator)}\r\n`).join("");
}

function download(name, blob) {
  const link = h("a", { href: URL.createObjectURL(blob), download: name });
  link.click();
  setTimeout(() => URL.revokeObjectURL(link.href), 60_000);
}

function takeawayButtons(name, actions) {
  const button = ([word, act]) => h("button.link", { "aria-label": `${word}: ${name}`, onclick: ({ target }) => act(target) }, word);
  return h("span.takeaway", Object.entries(actions).map(button));
}

// `table` gives all the rows, with a header first, however few of them are shown.
function tableButtons(name, table) {
  async function copy(button) {
    const copied = navigator.clipboard?.writeText(delimited(table(), "\t")) ?? Promise.reject();
    button.textContent = await copied.then(() => "Copied", () => "Not allowed here: use CSV");
    setTimeout(() => (button.textContent = "Copy"), 2000);
  }
  const save = () => download(`${name}.csv`, new Blob(["\ufeff", delimited(table(), ",")], { type: "text/csv" }));
  return takeawayButtons(name, { Copy: copy, CSV: save });
}

// A copy that needs no style sheet, with a caption. `extras` gives what the page draws over the picture in HTML.
function standalone(picture, caption, extras) {
  const copy = picture.cloneNode(true), copies = copy.querySelectorAll("*");
  picture.querySelectorAll("*").forEach((element, place) => {
    const style = getComputedStyle(element);
    for (const name of PICTURE_STYLES) copies[place].style.setProperty(name, style.getPropertyValue(name));
  });
  copy.querySelectorAll(".halo").forEach((element) => element.remove());
  const width = Math.ceil(picture.width.baseVal.value) + 40, lines = wrapped(`${caption} · ${data.about.name}`, width / 7);
  const top = 24 + 16 * lines.length, height = Math.ceil(picture.height.baseVal.value) + top + 20;
  return svg(
    "svg",
    { width, height, viewBox: `0 0 ${width} ${height}`, "font-family": "sans-serif", "font-size": 12 },
    svg("rect", { width, height, fill: "#fff" }),
    lines.map((line, place) => svg("text", { x: 20, y: 22 + 16 * place }, line)),
    svg("g", { transform: `translate(20 ${top})` }, [...copy.children], extras()),
  );
}

function wrapped(text, letters) {
  const lines = [];
  for (const word of text.split(" ")) {
    if (lines.length && lines.at(-1).length + word.length < letters) lines[lines.length - 1] += ` ${word}`;
    else lines.push(word);
  }
  return lines;
}

function pictureButtons(name, picture, caption, extras = () => []) {
  // XML has no place for control characters.
  const source = () => new XMLSerializer().serializeToString(standalone(picture, caption, extras)).replace(/[\0-\x08\x0b\x0c\x0e-\x1f]/g, " ");
  async function png() {
    const image = h("img", { src: `data:image/svg+xml,${encodeURIComponent(source())}` });
    await image.decode();
    const canvas = h("canvas", { width: 2 * image.width, height: 2 * image.height });
    canvas.getContext("2d").drawImage(image, 0, 0, canvas.width, canvas.height);
    canvas.toBlob((blob) => download(`${name}.png`, blob));
  }
  return takeawayButtons(name, { SVG: () => download(`${name}.svg`, new Blob([source()], { type: "image/svg+xml" })), PNG: png });
}
