"use strict";
// The entities of the page of `predict`: a list of them, and steps through the mentions of one.

class Entities {
  // A mention is {entry, span, entity}, and an entity {name, label}.
  constructor(listing) {
    this.listing = listing;
    this.panel = document.querySelector(".entities");
    this.stepper = document.querySelector(".stepper");
    this.stepper.querySelector(".previous").addEventListener("click", () => this.goTo(this.place - 1));
    this.stepper.querySelector(".next").addEventListener("click", () => this.goTo(this.place + 1));
    listing.list.addEventListener("click", (event) => {
      const mention = this.bySpan.get(event.target.closest("mark")?.span);
      if (mention && getSelection().isCollapsed) this.choose(mention.entity, mention);
    });
  }

  // Takes the mentions that pass the filters. The chosen entity stays, if it still has any.
  show(mentions) {
    const linked = mentions.filter(({ entity }) => entity);
    this.bySpan = new Map(linked.map((mention) => [mention.span, mention]));
    this.mentions = grouped(linked, ({ entity }) => entity);
    this.panel.hidden = !linked.length;
    this.buttons = new Map();
    const list = this.panel.querySelector("ol");
    list.replaceChildren();
    for (const same of largest(this.mentions)) {
      const { entity } = same[0];
      this.buttons.set(entity, listButton(list, entity.name, entity.label, same.length));
      this.buttons.get(entity).addEventListener("click", () => {
        this.choose(entity === this.chosen ? undefined : entity);
        if (this.chosen) this.goTo(0);
      });
    }
    this.choose(this.mentions.has(this.chosen) ? this.chosen : undefined);
  }

  choose(entity, at) {
    const mentions = this.mentions.get(entity) ?? [];
    this.chosen = entity;
    this.stepper.hidden = !entity;
    for (const [each, button] of this.buttons) button.setAttribute("aria-pressed", each === entity);
    this.listing.highlight(new Set(mentions.map(({ span }) => span)));
    this.setPlace(Math.max(0, mentions.indexOf(at)));
  }

  goTo(place) {
    const mentions = this.mentions.get(this.chosen);
    this.setPlace((place + mentions.length) % mentions.length);
    this.listing.jumpTo(mentions[this.place].entry, mentions[this.place].span);
  }

  setPlace(place) {
    this.place = place;
    const count = this.mentions.get(this.chosen)?.length ?? 0;
    this.stepper.querySelector("output").value = counted(place + 1, count, "").trim();
  }
}

const MOST_LISTED = 100;

function grouped(items, keyOf) {
  const groups = new Map();
  for (const item of items) (groups.get(keyOf(item)) ?? groups.set(keyOf(item), []).get(keyOf(item))).push(item);
  return groups;
}

function largest(groups) {
  return [...groups.values()].sort((a, b) => b.length - a.length).slice(0, MOST_LISTED);
}

function listButton(list, text, label, count) {
  const button = element(element(list, "li"), "button");
  element(button, "bdi", "", text);
  colour(element(button, "span", "label", label), label);
  element(button, "span", "uses", count.toLocaleString("en"));
  return button;
}
