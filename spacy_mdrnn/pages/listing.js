"use strict";
// A list of texts with their spans. An entry is {heading, continues, text, rows}, and `rows` has the spans for each side.

const ENTRIES_ON_A_PAGE = 2500; // enough for the longest novel
const MOST_PRINTED = 10000;

// All of a page's text is in the document, so that the browser can search it and the scroll bar is true.
// Marks are far more costly, so an entry gets them only when it comes near the window.
class Listing {
  // `noun` says what the entries are.
  constructor(section, noun) {
    Object.assign(this, { noun, chosen: [], undrawn: new Map(), highlighted: new Set(), isWanted: () => true });
    this.form = section.querySelector("form.filters");
    this.list = section.querySelector("ol.entries");
    this.count = section.querySelector("output.count");
    this.pages = section.querySelector("select.pages");
    this.printed = section.querySelector(".printed");
    this.observer = new IntersectionObserver(
      (changes) => changes.filter((change) => change.isIntersecting).forEach((change) => this.drawItem(change.target)),
      { rootMargin: "100% 0px" },
    );
    this.pages.addEventListener("change", () => {
      const isInside = this.list.getBoundingClientRect().top < 0;
      this.showPage();
      if (isInside) this.list.scrollIntoView();
    });
    addEventListener("beforeprint", () => this.prepareToPrint());
    addEventListener("afterprint", () => this.pages.length > 1 && this.showPage());
  }

  // Calls `filter` now and at each change. Each change is a step in the history, so that Back undoes it.
  follow(filter) {
    const controls = [...this.form.querySelectorAll("[name]")];
    const key = [...document.forms].indexOf(this.form);
    const property = (control) => (control.type === "checkbox" ? "checked" : "value");
    const values = () => controls.map((control) => control[property(control)]);
    const remember = () => history.replaceState({ ...history.state, [key]: values() }, "");
    const restore = () => history.state?.[key]?.forEach((value, index) => (controls[index][property(controls[index])] = value));
    let typedIn; // The keystrokes of one number are one step.
    this.form.addEventListener("submit", (event) => event.preventDefault());
    // Not at "change", which a typed score gets only with the next click, and would swallow it.
    this.form.addEventListener("input", (event) => {
      if (event.target === this.pages) return;
      if (event.target !== typedIn) this.addToHistory();
      typedIn = event.target.type === "number" ? event.target : undefined;
      remember();
      filter();
    });
    addEventListener("popstate", () => {
      const before = String(values());
      typedIn = undefined;
      restore();
      remember();
      if (String(values()) !== before) filter();
    });
    restore();
    remember();
    filter();
  }

  addToHistory() {
    history.pushState(history.state, "");
  }

  // Adds a box to tick for each value. With none ticked, all values pass.
  addChoices(name, values) {
    const group = this.form.querySelector(`fieldset.${name}s`);
    group.hidden = !values.length;
    for (const value of values) {
      const choice = element(group, "label");
      Object.assign(element(choice, "input"), { type: "checkbox", name, value });
      colour(element(choice, "span", name === "label" ? "label" : "", value), value);
    }
  }

  // Hides the other boxes of that name. A box that is disabled does not count as ticked.
  offerChoices(name, values) {
    const boxes = [...this.form.querySelectorAll(`input[name=${name}]`)];
    for (const box of boxes) box.disabled = box.parentNode.hidden = !values.has(box.value);
    this.form.querySelector(`fieldset.${name}s`).hidden = boxes.every((box) => box.disabled);
  }

  ticked(name) {
    const values = new FormData(this.form).getAll(name);
    return (value) => !values.length || values.includes(value);
  }

  // Gives the filters that are set, in words.
  filters() {
    const data = new FormData(this.form);
    const ticked = ["label", "kind", "error"].filter((name) => data.has(name)).map((name) => `${name} ${data.getAll(name).join(", ")}`);
    return Number(data.get("score")) > 0 ? [...ticked, `least score ${Number(data.get("score"))}`] : ticked;
  }

  clearFilters() {
    for (const input of this.form.querySelectorAll("input")) {
      if (input.type === "checkbox") input.checked = false;
      else input.value = 0;
    }
    this.form.dispatchEvent(new Event("input"));
  }

  // Shows these entries. A reader who is inside the list stays at the same one, or at the next that is left.
  show(chosen, summary, isWanted = () => true) {
    const place = this.readersPlace();
    const left = new Set(place && chosen);
    const anchor = place && (this.chosen.slice(this.chosen.indexOf(place.entry)).find((entry) => left.has(entry)) ?? chosen.at(-1));
    Object.assign(this, { chosen, isWanted });
    this.count.value = summary;
    const pages = Math.ceil(chosen.length / ENTRIES_ON_A_PAGE);
    this.pages.replaceChildren(...Array.from({ length: pages }, (_, page) => new Option(`Page ${page + 1} of ${pages}`)));
    this.pages.hidden = pages < 2;
    if (anchor) this.pages.selectedIndex = this.pageOf(anchor);
    this.showPage();
    if (!anchor) return;
    const item = this.itemOf(anchor);
    item.scrollIntoView();
    const { top, height } = item.getBoundingClientRect();
    if (anchor === place.entry) scrollBy(0, top + place.share * height - place.edge);
  }

  // The entry under the upper edge of the reading area, and the share of it that lies above that edge.
  readersPlace() {
    const edge = Math.max(0, this.form.getBoundingClientRect().bottom);
    if (this.list.getBoundingClientRect().top >= edge - 1 || this.list.getBoundingClientRect().bottom <= edge) return undefined;
    const item = [...this.list.children].find((each) => each.getBoundingClientRect().bottom > edge);
    const { top, height } = item.getBoundingClientRect();
    return { entry: item.entry, edge, share: (edge - top) / height };
  }

  showPage() {
    const first = Math.max(0, this.pages.selectedIndex) * ENTRIES_ON_A_PAGE;
    this.showEntries(this.chosen.slice(first, first + ENTRIES_ON_A_PAGE));
  }

  showEntries(entries) {
    this.observer.disconnect();
    this.undrawn.clear();
    this.list.replaceChildren();
    for (const entry of entries) {
      const item = Object.assign(element(this.list, "li"), { entry });
      item.style.setProperty("--characters", entry.text.length * Object.keys(entry.rows).length);
      if (!entry.continues || entry === entries[0]) element(item, "header", "", entry.heading);
      for (const side of Object.keys(entry.rows)) {
        const row = element(item, "div", "row");
        if (side) element(row, "div", "side", side);
        element(row, "div", "text", entry.text).dir = "auto";
      }
      this.undrawn.set(item, entry);
      this.observer.observe(item);
    }
  }

  // A print has all pages, up to a limit, and opens by saying what it leaves out.
  prepareToPrint() {
    const total = this.chosen.length;
    const first = total > MOST_PRINTED ? this.pages.selectedIndex * ENTRIES_ON_A_PAGE : 0;
    const entries = this.chosen.slice(first, first + MOST_PRINTED);
    if (this.pages.length > 1) this.showEntries(entries);
    [...this.undrawn.keys()].forEach((item) => this.drawItem(item));
    const filters = this.filters();
    const notes = filters.length ? [`Filtered by ${filters.join("; ")}: ${this.count.value}.`] : [];
    if (entries.length < total) {
      const range = `${(first + 1).toLocaleString("en")} to ${counted(first + entries.length, total, this.noun)}`;
      notes.push(`This print has only ${range}. To print others, go to a later page first.`);
    }
    this.printed.textContent = notes.join(" ");
  }

  drawItem(item) {
    const entry = this.undrawn.get(item);
    if (!entry) return;
    this.undrawn.delete(item);
    this.observer.unobserve(item);
    const texts = item.querySelectorAll(".text");
    Object.values(entry.rows).forEach((spans, row) => draw(texts[row], Array.from(entry.text), spans.filter(this.isWanted)));
    this.decorate(item);
  }

  highlight(spans) {
    this.highlighted = spans;
    this.decorate(this.list);
  }

  focus(span) {
    this.focused = span;
    this.decorate(this.list);
  }

  decorate(root) {
    for (const mark of root.querySelectorAll("mark")) {
      mark.classList.toggle("same", this.highlighted.has(mark.span));
      mark.classList.toggle("focus", mark.span[5] || mark.span === this.focused);
    }
  }

  pageOf(entry) {
    return Math.floor(this.chosen.indexOf(entry) / ENTRIES_ON_A_PAGE);
  }

  // Gives an entry of this page, laid out. So are its neighbours, or they would grow and push it away.
  itemOf(entry) {
    const index = this.chosen.indexOf(entry) % ENTRIES_ON_A_PAGE;
    for (const item of [...this.list.children].slice(Math.max(0, index - 8), index + 9)) {
      this.drawItem(item);
      item.classList.add("laid-out");
    }
    return this.list.children[index];
  }

  // Brings the mention in focus, which lies in this entry, to the middle of the window.
  jumpTo(entry) {
    if (this.pageOf(entry) !== this.pages.selectedIndex) {
      this.pages.selectedIndex = this.pageOf(entry);
      this.showPage();
    }
    this.itemOf(entry).querySelector("mark.focus").scrollIntoView({ block: "center" });
  }
}

function distinct(values) {
  return [...new Set(values)].filter(Boolean).sort();
}

function counted(part, whole, noun) {
  return `${part.toLocaleString("en")} of ${whole.toLocaleString("en")} ${noun}`;
}

function plural(count, noun) {
  return `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;
}
