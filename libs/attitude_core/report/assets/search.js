// Finding an entity by any of its names, in any case and word order.

const MAX_SUGGESTIONS = 8;

function searchKey(text) {
  const folded = (text.toLowerCase().replaceAll("ё", "е").match(/[\p{L}\p{N}]+/gu) ?? []).join(" ");
  return { folded, words: folded.split(" "), stems: folded.replace((data.endings ??= new RegExp(data.ending, "g")), "").split(" ") };
}

// A whole name beats whole words of a name, those beat the starts of words, and those any part.
function closeness(wanted, form) {
  if (wanted.stems.every((stem) => form.stems.includes(stem))) return wanted.stems.length === form.stems.length ? 4 : 3;
  if (wanted.words.every((start) => form.words.some((word) => word.startsWith(start)))) return 2;
  return Number(form.folded.includes(wanted.folded));
}

// Entities come the most mentioned first, and the sort keeps that order among equal matches.
function findEntities(query) {
  const wanted = searchKey(query);
  const match = (entity) => largest((entity.keys ??= [entity.name, ...entity.forms].map(searchKey)).map((form) => closeness(wanted, form)));
  return (wanted.folded ? data.entities : [])
    .map((entity) => ({ entity, score: match(entity) }))
    .filter(({ score }) => score)
    .sort((one, other) => other.score - one.score)
    .slice(0, MAX_SUGGESTIONS)
    .map(({ entity }) => entity);
}

function searchBox(onPick, placeholder, label = placeholder) {
  let found = [], active = 0;
  const list = h("div.suggestions", { role: "listbox", hidden: true });
  function pick(entity) {
    input.value = "";
    search();
    onPick(entity);
  }
  function draw() {
    const option = (entity, index) => {
      // On mousedown, since the input's blur hides the list before a click would arrive.
      const attributes = { role: "option", "aria-selected": String(index === active), onmousedown: () => pick(entity) };
      const count = entity.tone && stories(sum(countOf(entity.tone, drawn.filter)));
      return h("div", attributes, entity.name, h("small", [TYPE_NAMES[entity.type], count].filter(Boolean).join(" · ")));
    };
    replace(list, found.length ? found.map(option) : h("p.muted", "No such entity on this page."));
    list.hidden = !input.value.trim();
  }
  function search() {
    [found, active] = [data ? findEntities(input.value) : [], 0];
    draw();
  }
  function onkeydown({ key }) {
    if (!found.length) return;
    if (key === "Enter") return pick(found[active]);
    active = (active + found.length + ({ ArrowDown: 1, ArrowUp: -1 }[key] ?? 0)) % found.length;
    draw();
  }
  const events = { oninput: search, onfocus: search, onblur: () => (list.hidden = true), onkeydown };
  const input = h("input", { type: "search", placeholder, "aria-label": label, autocomplete: "off", spellcheck: "false", ...events });
  return h("div.search", input, list);
}
