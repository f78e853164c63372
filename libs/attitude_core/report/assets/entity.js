// One entity: its tone over time, and its friends and foes in both directions.

let chosenEntity = null;

function showEntity(entity) {
  chosenEntity = entity;
  opened = null;
  showTab("Entity");
  scrollTo(0, 0);
}

function entityView(filter) {
  const entity = chosenEntity ?? ranked(pairs, filter)[0]?.topic.subject ?? entities[0];
  if (!entity) return empty("This page holds no entities.");
  // The type filter chooses among the others, and never hides the entity that was asked for.
  const other = (pair) => (pair.subject === entity ? pair.object : pair.subject);
  const own = pairs.filter((pair) => pair.subject === entity || pair.object === entity);
  const anyType = { ...filter, types: Object.keys(TYPES) };
  const rows = ranked(own.filter((pair) => filter.types.includes(other(pair).type)), anyType);
  const first = rows[0]?.topic ?? entity.tone;
  if (!opened && !isNarrow() && first) openTopic(first, filter);

  // A pair is listed on the side that has more of its stories, and on both if they are equal.
  function side(heading, end, label) {
    const listed = rows.filter(({ topic, counts }) => topic[end] === entity && counts[label] >= counts[1 - label]);
    listed.sort((one, another) => another.counts[label] - one.counts[label]);
    const list = topicList(listed, filter, 6, (pair) => other(pair).name);
    return h("section", h(`h3.${LABELS[label]}`, heading), list);
  }
  const shown = strongest(rows, isNarrow() ? 10 : 16);
  return [
    h("h2.entity", entity.name, h("small", TYPE_NAMES[entity.type])),
    h(
      "div.sides",
      side("Is for", "subject", POS),
      side("Is against", "subject", NEG),
      side("Is supported by", "object", POS),
      side("Is opposed by", "object", NEG),
    ),
    h("section.tone", h("h3", "Tone of the stories that mention it"), toneOf(entity, filter)),
    shown.length && [h("div.bar-above", h("h3", "Its strongest attitudes"), legend()), graph(shown, filter)],
  ];
}

function toneOf({ tone }, filter) {
  if (!tone) return h("p.muted", "The page holds the tone of the most mentioned entities only, and not of this one.");
  return overview(tone, filter, 150);
}
