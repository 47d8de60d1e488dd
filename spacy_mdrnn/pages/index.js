"use strict";
// The index of entities, with its search. An entry opens to list its documents.

const ROWS_AT_ONCE = 100;

class Index {
  // `open` is called with an entity and one of its documents.
  constructor(library, open) {
    Object.assign(this, { library, open });
    this.panel = document.querySelector(".index");
    this.search = this.panel.querySelector("input");
    this.label = this.panel.querySelector("select");
    this.label.append(...distinct(library.entities.map(({ label }) => label)).map((label) => new Option(label, label)));
    this.panel.hidden = !library.entities.length;
    this.panel.querySelector("form").addEventListener("submit", (event) => event.preventDefault());
    this.panel.querySelector("form").addEventListener("input", () => this.show());
    this.show();
  }

  // An entry fits if its name or an alias holds each word of the search, in any case and without accents.
  show() {
    const words = folded(this.search.value).split(/\s+/).filter(Boolean);
    const fits = (entity) => words.every((word) => (entity.searched ??= folded([entity.name, ...entity.aliases].join("\n"))).includes(word));
    const found = this.library.entities.filter((entity) => (!this.label.value || entity.label === this.label.value) && fits(entity));
    this.panel.querySelector("output").value = counted(found.length, this.library.entities.length, "entities");
    const list = this.panel.querySelector("ol");
    list.replaceChildren();
    addInBatches(list, found, (item, entity) => this.addEntry(item, entity));
  }

  addEntry(item, entity) {
    const entry = element(item, "details");
    const summary = element(entry, "summary");
    element(summary, "bdi", "", entity.name);
    colour(element(summary, "span", "label", entity.label), entity.label);
    element(summary, "span", "uses", plural(entity.documents, "document"));
    summary.addEventListener("click", () => this.addDocuments(entry, entity), { once: true });
  }

  addDocuments(entry, entity) {
    const places = this.library.placesOf(entity);
    const also = entity.aliases.length ? `. Also called ${entity.aliases.join("; ")}` : "";
    element(entry, "p", "note", plural(entity.mentions, "mention") + also);
    addInBatches(element(entry, "ol"), places, (item, { text, mentions }) => {
      const button = element(item, "button");
      element(button, "bdi", "", text.heading);
      element(button, "span", "uses", mentions.toLocaleString("en"));
      button.addEventListener("click", () => this.open(entity, text));
    });
    const missing = entity.documents - places.length;
    if (missing) element(entry, "p", "note", `The page lacks the text of ${plural(missing, "more document")}.`);
  }
}

// Adds a list item for each of the first values, and a button for the next ones.
function addInBatches(list, values, fill, first = 0) {
  const after = first + ROWS_AT_ONCE;
  for (const value of values.slice(first, after)) fill(element(list, "li"), value);
  if (after >= values.length) return;
  const more = element(element(list, "li"), "button", "more", `Show more, of the other ${(values.length - after).toLocaleString("en")}`);
  more.addEventListener("click", () => {
    more.parentNode.remove();
    addInBatches(list, values, fill, after);
  });
}

function folded(text) {
  return text.normalize("NFKD").replace(/\p{M}/gu, "").toLowerCase();
}
