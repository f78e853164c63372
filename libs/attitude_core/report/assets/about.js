// How to read the page, what it was made from and what it left out.

function aboutView() {
  const { about } = data;
  function held(kept, all, noun) {
    if (kept.length === all.topics) return `${noun}: all ${number(all.topics)}.`;
    const counts = kept.map(({ firstCell, endCell }) => sum(data.cells.stories.slice(firstCell, endCell)));
    return (
      `${noun}: the ${number(kept.length)} with the most stories, of ${number(all.topics)}. ` +
      `They make up ${Math.floor((100 * sum(counts)) / all.stories)}% of the count.` +
      (kept.length ? ` None that was left out has more than ${stories(counts.reduce((low, count) => Math.min(low, count)))}.` : "")
    );
  }
  const quoted = h("li", "Sentences: …");
  loadQuotes().then(({ topic }) => {
    quoted.textContent = `Sentences: ${number(topic.length)}. Where they don't cover a count, the panel says so.`;
  });
  const models = Object.entries(about.models).map(([model, count]) => `${model} (${plural(count, "document")})`);
  const list = (...items) => h("ul", items.filter(Boolean).map((item) => (item.nodeType ? item : h("li", item))));
  const content = h(
    "div.about",
    h("h2", "What this page holds"),
    list(
      about.selection && `Only what is ${about.selection}.`,
      held(data.pairs, about.pairs, "Pairs"),
      held(data.topics.filter(isTone), about.entities, "Entities with their tone"),
      quoted,
      data.sources.includes("Other sources") && `Sources: the largest of ${number(about.sources)} by name, and the rest as one.`,
    ),
    h(
      "p",
      "The counts of what it holds are exact. For the rest, use ", h("code", "attitudes export"),
      ", or make a narrower report with ", h("code", "--entity"), ", ", h("code", "--source"), " or ", h("code", "--since"), ".",
    ),
    h("h2", "How to read it"),
    list(
      "An attitude is what a text says of two entities, as a model read it. It is not a fact about them, and the model makes mistakes: read the sentences before you rely on a count.",
      "Every number is a count of stories. A story and its reprints count once, in the first period where the filters find it. So does a sentence that one source repeats as background.",
      "A sentence has its subject in yellow, its object in violet, and a line under the words that state the attitude.",
      "An arrow points from who holds an attitude to its target. It is for or against if more than two thirds of its stories are, and otherwise mixed.",
      "Tone is whether a story shows an entity in a good or bad light, whoever speaks.",
      "Changes are ranked by a G-test. Among many pairs some shift by chance, so those that miss p = 0.001 are marked.",
    ),
    h("h2", "Where it comes from"),
    list(
      `Made on ${dayName(about.made)} from “${about.name}”. Dates are in the time zone ${about.timezone}.`,
      models.length && `Scored by ${models.join(", ")}.`,
      data.parties === "country" && "Officials and state bodies are shown as their countries.",
      about.aliases && `Aliases from ${about.aliases} are applied.`,
      about.corrections && `Corrections from ${about.corrections} are applied.`,
    ),
  );
  return { content };
}
