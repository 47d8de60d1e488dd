"use strict";
// The page of `evaluate`: filters for the errors, which the table of errors also sets.

for (const section of document.querySelectorAll(".listing")) {
  const listing = new Listing(section);
  listing.addChoices("label", distinct(listing.entries.map((entry) => entry.label)));
  listing.addChoices("error", distinct(listing.entries.map((entry) => entry.error)));
  listing.follow(() => {
    const [hasLabel, hasError] = ["label", "error"].map((name) => listing.ticked(name));
    const chosen = listing.entries.filter((entry) => hasLabel(entry.label) && hasError(entry.error));
    listing.show(chosen, counted(chosen.length, listing.entries.length, "errors"));
  });
  for (const button of section.querySelectorAll("table button")) {
    button.addEventListener("click", () => {
      history.pushState(history.state, ""); // so that Back leads to the table again
      for (const box of listing.form.querySelectorAll("input")) box.checked = box.value === button.dataset[box.name];
      listing.form.dispatchEvent(new Event("input"));
      listing.list.scrollIntoView();
    });
  }
}
