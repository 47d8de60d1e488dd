"use strict";
// An entry has a text, and rows of spans: [start, end, label, score, focus], by code point.
const ENTRIES_AT_ONCE = 100;
const GOLDEN_ANGLE = 137.5;
const MOST_PADDING = 3;

function element(parent, tag, className = "", text = "") {
  return parent.appendChild(Object.assign(document.createElement(tag), { className, textContent: text }));
}

// Spans become marks inside marks. One that crosses another is drawn in pieces.
function draw(root, text, spans, labels) {
  const characters = Array.from(text);
  const waiting = [...spans].sort((a, b) => b[0] - a[0] || a[1] - b[1]);
  const edges = new Set([0, characters.length, ...spans.flatMap(([start, end]) => [start, end])]);
  const open = [];
  const inner = () => open.at(-1)?.mark ?? root;
  const start = (span) => {
    const [, , label, score, focus] = span;
    const mark = element(inner(), "mark", focus ? "focus" : "");
    mark.dataset.tag = score === null ? label : `${label} ${score.toFixed(2)}`;
    mark.style.setProperty("--hue", 210 + GOLDEN_ANGLE * labels.indexOf(label));
    open.push({ span, mark, height: 0 });
  };
  const close = () => {
    const { span, mark, height } = open.pop();
    mark.style.setProperty("--height", Math.min(height, MOST_PADDING));
    if (open.length) open.at(-1).height = Math.max(open.at(-1).height, height + 1);
    return span;
  };
  let at = 0;
  for (const edge of [...edges].sort((a, b) => a - b)) {
    inner().append(characters.slice(at, edge).join(""));
    at = edge;
    const closed = [];
    while (open.some(({ span }) => span[1] === at)) closed.unshift(close());
    closed.filter((span) => span[1] > at).forEach(start);
    while (waiting.at(-1)?.[0] === at) start(waiting.pop());
  }
}

function setUp(listing) {
  const entries = JSON.parse(listing.querySelector("script").textContent);
  const [list, more, count] = ["ol", "button", "output"].map((tag) => listing.querySelector(tag));
  const [label, error] = ["label", "error"].map((name) => listing.querySelector(`[name=${name}]`));
  const spans = entries.flatMap((entry) => Object.values(entry.rows).flat());
  const labels = [...new Set(spans.map((span) => span[2]))].sort();
  for (const name of labels) label.add(new Option(name, name));

  let chosen = [];
  const showMore = () => {
    const shown = list.children.length;
    for (const entry of chosen.slice(shown, shown + ENTRIES_AT_ONCE)) {
      const item = element(list, "li");
      element(item, "header", "", [entry.error, entry.id].filter(Boolean).join(" · "));
      for (const [side, spans] of Object.entries(entry.rows)) {
        const row = element(item, "div", "row");
        element(row, "div", "side", side);
        const wanted = error || !label.value ? spans : spans.filter((span) => span[2] === label.value);
        draw(Object.assign(element(row, "div", "text"), { dir: "auto" }), entry.text, wanted, labels);
      }
    }
    count.value = `${list.children.length} of ${chosen.length} shown`;
    more.hidden = list.children.length === chosen.length;
  };
  const filter = () => {
    chosen = entries.filter(
      (entry) => (!label.value || entry.labels.includes(label.value)) && (!error?.value || entry.error === error.value),
    );
    list.replaceChildren();
    showMore();
  };
  listing.addEventListener("change", filter);
  more.addEventListener("click", showMore);
  filter();
}

document.querySelectorAll(".listing").forEach(setUp);
