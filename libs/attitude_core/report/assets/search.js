// Finding an entity by any part of its name.

const MAX_SUGGESTIONS = 8;
const folded = (text) => text.toLowerCase().replaceAll("ё", "е").replace(/[«»"“”]/g, "").trim();

// A whole name first, then the start of a word, then any part. Within each, the most mentioned first.
function findEntities(query) {
  const wanted = folded(query);
  const closeness = (name) => (name === wanted ? 2 : ` ${name}`.includes(` ${wanted}`) ? 1 : 0);
  return entities
    .filter((entity) => wanted && (entity.key ??= folded(entity.name)).includes(wanted))
    .sort((one, other) => closeness(other.key) - closeness(one.key))
    .slice(0, MAX_SUGGESTIONS);
}

function searchBox() {
  let found = [], active = 0;
  const list = h("div.suggestions", { id: "suggestions", role: "listbox", hidden: true });
  function pick(entity) {
    input.value = "";
    input.blur();
    showEntity(entity);
  }
  function draw() {
    const option = (entity, index) => {
      // On mousedown, since the input's blur hides the list before a click would arrive.
      const attributes = { role: "option", "aria-selected": String(index === active), onmousedown: () => pick(entity) };
      return h("div", attributes, entity.name, h("small", TYPE_NAMES[entity.type]));
    };
    replace(list, found.length ? found.map(option) : h("p.muted", "No such entity on this page."));
    list.hidden = !input.value.trim();
  }
  function search() {
    [found, active] = [findEntities(input.value), 0];
    draw();
  }
  function onkeydown({ key }) {
    if (!found.length) return;
    if (key === "Enter") return pick(found[active]);
    active = (active + found.length + ({ ArrowDown: 1, ArrowUp: -1 }[key] ?? 0)) % found.length;
    draw();
  }
  const input = h("input", {
    type: "search",
    placeholder: "Find a person, organisation or place",
    "aria-label": "Find an entity",
    "aria-controls": "suggestions",
    autocomplete: "off",
    spellcheck: "false",
    oninput: search,
    onfocus: search,
    onblur: () => (list.hidden = true),
    onkeydown,
  });
  return [input, list];
}
