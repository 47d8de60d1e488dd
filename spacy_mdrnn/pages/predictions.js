"use strict";
// The page of `predict`: filters for the mentions, and a list of the most frequent.

const MOST_FREQUENT = 100;

const listing = new Listing(document.querySelector(".listing"));
const mentions = listing.entries.flatMap((entry) => {
  const characters = Array.from(entry.text);
  return entry.rows[""].map((span) => {
    const text = characters.slice(span[0], span[1]).join("").replace(/\s+/g, " ");
    return { entry, span, text, key: `${span[2]}\n${text.toLowerCase()}` };
  });
});

function listFrequent(shown) {
  const uses = new Map();
  for (const mention of shown) (uses.get(mention.key) ?? uses.set(mention.key, []).get(mention.key)).push(mention);
  const list = document.querySelector(".frequent ol");
  list.replaceChildren();
  for (const same of [...uses.values()].sort((a, b) => b.length - a.length).slice(0, MOST_FREQUENT)) {
    const button = element(element(list, "li"), "button");
    element(button, "bdi", "", same[0].text);
    colour(element(button, "span", "label", same[0].span[2]), same[0].span[2]);
    const count = element(button, "span", "uses", same.length.toLocaleString("en"));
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
  const [hasLabel, hasKind] = ["label", "kind"].map((name) => listing.ticked(name));
  const least = Number(listing.form.elements.score.value);
  const isWanted = ([, , label, score, kind]) => hasLabel(label) && hasKind(kind) && (score ?? 1) >= least;
  const shown = mentions.filter(({ span }) => isWanted(span));
  const entries = shown.length === mentions.length ? listing.entries : [...new Set(shown.map(({ entry }) => entry))];
  listing.show(entries, counted(shown.length, mentions.length, "mentions"), isWanted);
  listFrequent(shown);
});
document.querySelector(".frequent").open = matchMedia("(min-width: 50rem)").matches;
