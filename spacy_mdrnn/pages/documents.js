"use strict";
// The data of the page of `predict`. A document's line of JSON is parsed when it is first needed,
// so that the page opens at once however many there are.

class Library {
  constructor() {
    const contents = JSON.parse(document.getElementById("contents").textContent);
    const lines = document.getElementById("documents").textContent.split("\n");
    this.styles = contents.styles.map(([label, kind, layer]) => ({ label, kind, layer }));
    // `places` has three numbers for each document: its own, its names, and all its mentions.
    this.entities = contents.entities.map(([name, label, aliases, documents, mentions, places]) => (
      { name, label, aliases, documents, mentions, places }
    ));
    this.documents = contents.documents.map(([heading, count], number) => new WholeText(this, number, heading, count, lines[number]));
    this.documentsLeftOut = contents.documentsLeftOut;
    this.entitiesLeftOut = contents.entitiesLeftOut;
  }

  // The documents of an entity, each as {text, names, mentions}.
  placesOf(entity) {
    return Array.from({ length: entity.places.length / 3 }, (_, place) => {
      const [number, names, mentions] = entity.places.slice(3 * place, 3 * place + 3);
      return { text: this.documents[number], names, mentions };
    });
  }
}

// One document. Its passages are the entries of the listing.
class WholeText {
  constructor(library, number, heading, count, line) {
    Object.assign(this, { library, number, heading, line });
    this.passages = Array.from({ length: count }, (_, place) => new Passage(this, place));
  }

  get content() {
    return (this.parsed ??= this.parse());
  }

  parse() {
    const [passages, chains] = JSON.parse(this.line);
    // A chain without a name is no entry of the index. Such chains are numbered from -1 down.
    const unlisted = chains.map(([name, label]) => ({ name, label, places: [this.number, 0, 0] }));
    const toSpan = ([start, end, style, thousandths, entity]) => {
      const { label, kind, layer } = this.library.styles[style];
      const score = thousandths < 0 ? null : thousandths / 1000;
      return Object.assign([start, end, label, score, kind, false], { layer, entity: unlisted[~entity] ?? this.library.entities[entity] });
    };
    return passages.map(([text, spans]) => ({ text, rows: { "": spans.map(toSpan) } }));
  }
}

class Passage {
  constructor(whole, place) {
    this.whole = whole;
    this.place = place;
  }

  get heading() { return this.whole.heading; }
  get continues() { return this.place > 0; }
  get text() { return this.whole.content[this.place].text; }
  get rows() { return this.whole.content[this.place].rows; }
  get spans() { return this.rows[""]; }
}
