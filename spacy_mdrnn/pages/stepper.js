"use strict";
// Marks all mentions of one entity, and steps through them, from document to document.

class Stepper {
  constructor(library, listing) {
    Object.assign(this, { library, listing, mentions: [], place: 0 });
    this.bar = document.querySelector(".stepper");
    this.bar.querySelector(".previous").addEventListener("click", () => this.goTo(this.place - 1));
    this.bar.querySelector(".next").addEventListener("click", () => this.goTo(this.place + 1));
    this.bar.querySelector(".close").addEventListener("click", () => this.choose(undefined));
    listing.list.addEventListener("click", (event) => {
      const span = event.target.closest("mark")?.span;
      if (!span?.entity || !getSelection().isCollapsed) return;
      this.choose(span.entity);
      this.setPlace(this.mentions.findIndex((mention) => mention.span === span));
    });
  }

  // A mention is {passage, span}. Only those that pass the filters count.
  choose(entity) {
    this.entity = entity;
    const passages = entity ? this.library.placesOf(entity).flatMap(({ text }) => text.passages) : [];
    this.mentions = passages.flatMap((passage) => passage.spans
      .filter((span) => span.entity === entity && this.listing.isWanted(span))
      .map((span) => ({ passage, span })));
    this.bar.hidden = !entity;
    this.listing.highlight(new Set(this.mentions.map(({ span }) => span)));
    if (entity) {
      this.bar.querySelector("bdi").textContent = entity.name;
      colour(this.bar.querySelector(".label"), entity.label).textContent = entity.label;
    }
    this.setPlace(0);
  }

  // After a change of the filters, it stays at its mention, or else at the next that is left.
  refresh() {
    const current = this.mentions[this.place] ?? this.lastSeen;
    this.choose(this.entity);
    if (!current) return;
    const order = ({ passage, span }) => passage.whole.number - current.passage.whole.number
      || passage.place - current.passage.place || span[1] - current.span[1];
    const next = this.mentions.findIndex((mention) => order(mention) >= 0);
    this.setPlace(next < 0 ? this.mentions.length - 1 : next);
    this.lastSeen = current;
  }

  goToDocument(text) {
    const place = this.mentions.findIndex(({ passage }) => passage.whole === text);
    if (place >= 0) this.goTo(place);
    return place >= 0;
  }

  goTo(place) {
    if (!this.mentions.length) return;
    this.setPlace((place + this.mentions.length) % this.mentions.length);
    this.listing.jumpTo(this.mentions[this.place].passage);
  }

  setPlace(place) {
    this.place = place;
    this.listing.focus(this.mentions[place]?.span);
    this.bar.querySelector("output").value = this.mentions.length ? counted(place + 1, this.mentions.length, "").trim() : "none pass the filters";
  }
}
