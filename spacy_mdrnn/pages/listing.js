"use strict";
// A list of texts with their spans. An entry is {heading, text, rows}, and `rows` has the spans for each side.

const ENTRIES_ON_A_PAGE = 2500; // enough for the longest novel

// All of a page's text is in the document, so that the browser can search it and the scroll bar is true.
// Marks are far more costly, so an entry gets them only when it comes near the window.
class Listing {
  constructor(section) {
    this.entries = JSON.parse(section.querySelector("script").textContent);
    this.form = section.querySelector("form");
    this.list = section.querySelector("ol.entries");
    this.count = section.querySelector("output.count");
    this.pages = section.querySelector("select.pages");
    this.undrawn = new Map();
    this.observer = new IntersectionObserver(
      (changes) => changes.filter((change) => change.isIntersecting).forEach((change) => this.drawItem(change.target)),
      { rootMargin: "100% 0px" },
    );
    this.highlighted = new Set();
    this.pages.addEventListener("change", () => this.keepingInView(() => this.showPage()));
    addEventListener("beforeprint", () => [...this.undrawn.keys()].forEach((item) => this.drawItem(item)));
  }

  // Calls `filter` now and at each change. The controls are kept in the history, so that Back brings both back.
  follow(filter) {
    const controls = [...this.form.querySelectorAll("[name]")];
    const key = [...document.forms].indexOf(this.form);
    const property = (control) => (control.type === "checkbox" ? "checked" : "value");
    const values = () => controls.map((control) => control[property(control)]);
    const remember = () => history.replaceState({ ...history.state, [key]: values() }, "");
    const restore = () => history.state?.[key]?.forEach((value, index) => (controls[index][property(controls[index])] = value));
    this.form.addEventListener("submit", (event) => event.preventDefault());
    // Not at "change", which a typed score gets only with the next click, and would swallow it.
    this.form.addEventListener("input", (event) => {
      if (event.target === this.pages) return;
      remember();
      this.keepingInView(filter);
    });
    addEventListener("popstate", () => {
      const before = String(values());
      restore();
      remember();
      if (String(values()) !== before) filter();
    });
    restore();
    remember();
    filter();
  }

  // A reader who is deep in the list goes to its start, and not to whatever follows a shorter one.
  keepingInView(change) {
    const isInside = this.list.getBoundingClientRect().top < 0;
    change();
    if (isInside) this.list.scrollIntoView();
  }

  highlight(spans) {
    this.highlighted = spans;
    for (const mark of this.list.querySelectorAll("mark")) mark.classList.toggle("same", spans.has(mark.span));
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
    for (const box of this.form.querySelectorAll(`input[name=${name}]`)) {
      box.disabled = box.parentNode.hidden = !values.has(box.value);
    }
  }

  ticked(name) {
    const values = new FormData(this.form).getAll(name);
    return (value) => !values.length || values.includes(value);
  }

  show(chosen, summary, isWanted = () => true) {
    Object.assign(this, { chosen, isWanted });
    this.count.value = summary;
    const pages = Math.ceil(chosen.length / ENTRIES_ON_A_PAGE);
    this.pages.replaceChildren(...Array.from({ length: pages }, (_, page) => new Option(`Page ${page + 1} of ${pages}`)));
    this.pages.hidden = pages < 2;
    this.showPage();
  }

  showPage() {
    const first = Math.max(0, this.pages.selectedIndex) * ENTRIES_ON_A_PAGE;
    this.observer.disconnect();
    this.undrawn.clear();
    this.list.replaceChildren();
    let heading;
    for (const entry of this.chosen.slice(first, first + ENTRIES_ON_A_PAGE)) {
      const item = element(this.list, "li");
      item.style.setProperty("--characters", entry.text.length * Object.keys(entry.rows).length);
      if (entry.heading !== heading || !entry.continues) element(item, "header", "", (heading = entry.heading));
      for (const side of Object.keys(entry.rows)) {
        const row = element(item, "div", "row");
        if (side) element(row, "div", "side", side);
        element(row, "div", "text", entry.text).dir = "auto";
      }
      this.undrawn.set(item, entry);
      this.observer.observe(item);
    }
  }

  drawItem(item) {
    const entry = this.undrawn.get(item);
    if (!entry) return;
    this.undrawn.delete(item);
    this.observer.unobserve(item);
    const texts = item.querySelectorAll(".text");
    Object.values(entry.rows).forEach((spans, row) => {
      item.marks = draw(texts[row], Array.from(entry.text), spans.filter(this.isWanted));
    });
    for (const mark of item.querySelectorAll("mark")) mark.classList.toggle("same", this.highlighted.has(mark.span));
  }

  jumpTo(entry, span) {
    const index = this.chosen.indexOf(entry);
    const page = Math.floor(index / ENTRIES_ON_A_PAGE);
    if (page !== this.pages.selectedIndex) {
      this.pages.selectedIndex = page;
      this.showPage();
    }
    const item = this.list.children[index % ENTRIES_ON_A_PAGE];
    // The neighbours are drawn first, or they would grow and push the mention away.
    [item.previousSibling, item, item.nextSibling].forEach((each) => this.drawItem(each));
    this.list.querySelector("mark.focus")?.classList.remove("focus");
    item.marks.get(span).classList.add("focus");
    item.marks.get(span).scrollIntoView({ block: "center" });
  }
}

function distinct(values) {
  return [...new Set(values)].filter(Boolean).sort();
}

function counted(part, whole, noun) {
  return `${part.toLocaleString("en")} of ${whole.toLocaleString("en")} ${noun}`;
}
