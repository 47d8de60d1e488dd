"use strict";
// The page of `evaluate`: filters for the errors, which the table of errors also sets.

for (const section of document.querySelectorAll(".listing")) {
  const listing = new Listing(section, "errors");
  const errors = JSON.parse(section.querySelector("script").textContent);
  listing.addChoices("label", distinct(errors.map((entry) => entry.label)));
  listing.addChoices("error", distinct(errors.map((entry) => entry.error)));
  listing.follow(() => {
    const [hasLabel, hasError] = ["label", "error"].map((name) => listing.ticked(name));
    const chosen = errors.filter((entry) => hasLabel(entry.label) && hasError(entry.error));
    listing.show(chosen, counted(chosen.length, errors.length, "errors"));
  });
  for (const button of section.querySelectorAll("table button")) {
    button.addEventListener("click", () => {
      for (const box of listing.form.querySelectorAll("input")) box.checked = box.value === button.dataset[box.name];
      listing.form.dispatchEvent(new Event("input"));
      listing.list.scrollIntoView();
    });
  }
}
