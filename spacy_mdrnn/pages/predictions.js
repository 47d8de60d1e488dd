"use strict";
// The page of `predict`: filters for the mentions, and lists of the entities and of the most frequent.

const listing = new Listing(document.querySelector(".listing"));
const entities = new Entities(listing);
let chains; // those of the record that is being read, by their numbers
const mentions = listing.entries.flatMap((entry) => {
  const characters = Array.from(entry.text);
  if (!entry.continues) chains = new Map(entry.chains.map((chain) => [chain.chain, chain]));
  return entry.rows[""].map((span) => {
    const text = characters.slice(span[0], span[1]).join("").replace(/\s+/g, " ");
    return { entry, span, text, key: `${span[2]}\n${text.toLowerCase()}`, entity: chains.get(span[6]) };
  });
});

function listFrequent(shown) {
  const list = document.querySelector(".frequent ol");
  list.replaceChildren();
  for (const same of largest(grouped(shown, ({ key }) => key))) {
    const button = listButton(list, same[0].text, same[0].span[2], same.length);
    const count = button.querySelector(".uses");
    let next = 0;
    button.addEventListener("click", () => {
      listing.jumpTo(same[next].entry, same[next].span);
      count.textContent = `${next + 1} of ${same.length.toLocaleString("en")}`;
      next = (next + 1) % same.length;
    });
  }
}

listing.addChoices("label", distinct(mentions.map(({ span }) => span[2])));
listing.addChoices("kind", distinct(mentions.map(({ span }) => span[4])));
listing.follow(() => {
  const layer = listing.form.elements.layer?.value ?? null;
  const all = mentions.filter(({ span }) => span[7] === layer);
  listing.offerChoices("label", new Set(all.map(({ span }) => span[2])));
  listing.offerChoices("kind", new Set(all.map(({ span }) => span[4])));
  const [hasLabel, hasKind] = ["label", "kind"].map((name) => listing.ticked(name));
  const least = Number(listing.form.elements.score.value);
  const isWanted = ([, , label, score, kind, , , own]) => own === layer && hasLabel(label) && hasKind(kind) && (score ?? 1) >= least;
  const shown = all.filter(({ span }) => isWanted(span));
  const entries = shown.length === all.length ? listing.entries : [...new Set(shown.map(({ entry }) => entry))];
  listing.show(entries, counted(shown.length, all.length, layer === "entity" ? "entities" : "mentions"), isWanted);
  listFrequent(shown);
  entities.show(shown);
});
(entities.panel.hidden ? document.querySelector(".frequent") : entities.panel).open = matchMedia("(min-width: 50rem)").matches;
