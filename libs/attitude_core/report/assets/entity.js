// One entity: its tone over time, and its friends and foes in both directions.

function showEntity(entity) {
  go({ tab: "Entity", entity: entity.name, ...CLOSED });
  scrollTo(0, 0);
}

// Among countries, an official's name leads to the country.
const entityNamed = (name) => data.byName.get(name) ?? data.entities.find(({ forms }) => forms.includes(name));

function entityView(filter) {
  const entity = state.entity ? entityNamed(state.entity) : (ranked(data.pairs, filter)[0]?.topic.subject ?? data.entities[0]);
  if (!entity) return { content: empty(state.entity ? `This page does not hold “${state.entity}”.` : "This page holds no entities.") };
  // The type filter chooses among the others, and never hides the entity that was asked for.
  const other = (pair) => (pair.subject === entity ? pair.object : pair.subject);
  const own = data.pairs.filter((pair) => pair.subject === entity || pair.object === entity);
  const rows = ranked(own.filter((pair) => filter.types.includes(other(pair).type)), { ...filter, types: Object.keys(TYPES) });

  // A pair is listed on the side that has more of its stories, and on both if they are equal.
  function side(heading, end, label) {
    const listed = rows.filter(({ topic, counts }) => topic[end] === entity && counts[label] >= counts[1 - label]);
    listed.sort((one, another) => another.counts[label] - one.counts[label]);
    const options = { name: (pair) => other(pair).name, most: heaviest(rows) };
    return h("section", pairList(h(`h3.${LABELS[label]}`, heading), heading.toLowerCase().replaceAll(" ", "-"), listed, 6, options));
  }
  const sides = () => [side("Is for", "subject", POS), side("Is against", "subject", NEG), side("Is supported by", "object", POS), side("Is opposed by", "object", NEG)];
  const tone = entity.tone
    ? overview(entity.tone, filter, null, viewWidth(), 150)
    : h("p.muted", "The page holds the tone of the most mentioned entities only, and not of this one.");
  const content = [
    h("h2.entity", entity.name, h("small", TYPE_NAMES[entity.type])),
    rows.length ? h("div.sides", sides()) : empty(whyNoPairs(own, filter)),
    h("section.tone", h("h3", "Tone of the stories that mention it"), tone),
    rows.length && graph(strongest(rows, isNarrow() ? 10 : 16), filter, h("h3", "Its strongest attitudes")),
  ];
  return { content, usual: { topic: rows[0]?.topic ?? entity.tone } };
}
