"use strict";
// The page of `predict`: the index, the filters and the stepper, around one listing of all documents.

const library = new Library();
const listing = new Listing(document.querySelector(".listing"), "passages");
const stepper = new Stepper(library, listing);

function applyFilters() {
  const layer = listing.form.elements.layer?.value ?? null;
  const styles = library.styles.filter((style) => style.layer === layer);
  listing.offerChoices("label", new Set(styles.map(({ label }) => label)));
  listing.offerChoices("kind", new Set(styles.map(({ kind }) => kind)));
  const [hasLabel, hasKind] = ["label", "kind"].map((name) => listing.ticked(name));
  const least = Number(listing.form.elements.score.value);
  const isWanted = (span) => span.layer === layer && hasLabel(span[2]) && hasKind(span[4]) && (span[3] ?? 1) >= least;
  // A filter hides the documents that it leaves no mark in, and never a part of one.
  const all = library.documents;
  const shown = listing.filters().length ? all.filter((text) => text.passages.some(({ spans }) => spans.some(isWanted))) : all;
  listing.show(shown.flatMap(({ passages }) => passages), counted(shown.length, all.length, "documents"), isWanted);
  stepper.refresh();
}

function openEntity(entity, text) {
  listing.addToHistory();
  stepper.choose(entity);
  if (stepper.goToDocument(text)) return;
  listing.clearFilters(); // They have hidden the mentions that the reader asks for.
  stepper.goToDocument(text);
}

function summarise() {
  const { documents, entities, documentsLeftOut, entitiesLeftOut } = library;
  const sentences = [`${plural(documents.length + documentsLeftOut, "document")}, with ${(entities.length + entitiesLeftOut).toLocaleString("en")} named entities.`];
  if (documentsLeftOut) sentences.push(`The page is full, so it lacks the text of the last ${plural(documentsLeftOut, "document")}. The index counts them too.`);
  if (entitiesLeftOut) sentences.push(`The index lacks the ${entitiesLeftOut.toLocaleString("en")} rarest entities. The option --entities writes them all.`);
  document.querySelector(".summary").textContent = sentences.join(" ");
}

summarise();
new Index(library, openEntity);
listing.addChoices("label", distinct(library.styles.map(({ label }) => label)));
listing.addChoices("kind", distinct(library.styles.map(({ kind }) => kind)));
listing.follow(applyFilters);
