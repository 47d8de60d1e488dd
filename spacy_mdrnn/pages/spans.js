"use strict";
// Draws spans in a text. A span is [start, end, label, score, kind, isFocus], by code point.

// These are hues of OKLCH, in which equal steps look equal. The usual labels get hues that lie far apart,
// with only one green among those of a pipeline. Any other label gets its hue from its name.
const HUES = {
  PER: 255, PERSON: 255, ORG: 55, ORGANIZATION: 55, GPE: 145, LOC: 200, PLACE: 200, FAC: 100, NORP: 305, MISC: 305,
  PRODUCT: 350, VEH: 350, EVENT: 20, WORK_OF_ART: 280, LAW: 325, LANGUAGE: 230,
  OBJECT: 350, SUBSTANCE: 100, ANIMAL: 280, PLANT: 145, ABSTRACT: 305,
};
// Amounts are no names, and stay in the background.
const GREY = new Set(["DATE", "TIME", "MONEY", "PERCENT", "QUANTITY", "CARDINAL", "ORDINAL"]);
const MOST_PADDING = 3;
// In these scripts, a letter's form depends on its neighbours. So does that of any combining mark.
const JOINED_LETTER = /[\p{sc=Arabic}\p{sc=Syriac}\p{sc=Nko}\p{sc=Mongolian}\p{sc=Adlam}]/u;
const LETTER = /[\p{L}\p{M}]/u;
const RIGHT_TO_LEFT = /[\u0590-\u08ff\ufb1d-\ufdff\ufe70-\ufefc\u{10800}-\u{10fff}\u{1e800}-\u{1efff}]/u;
const COMBINING = /\p{M}/u;

function element(parent, tag, className = "", text = "") {
  return parent.appendChild(Object.assign(document.createElement(tag), { className, textContent: text }));
}

// The colour depends on the label alone, so it is the same in every list and on every page.
function colour(node, label) {
  const hash = [...label].reduce((sum, letter) => Math.imul(sum ^ letter.codePointAt(0), 16777619), 2166136261);
  const name = label.toUpperCase();
  node.style.setProperty("--hue", Object.hasOwn(HUES, name) ? HUES[name] : (hash >>> 0) % 360);
  node.style.setProperty("--colourful", GREY.has(name) ? 0 : 1);
  return node;
}

// Whether a gap before this character would change how its word is written.
function isInsideJoinedWord(characters, at) {
  const [before = "", after = ""] = [characters[at - 1], characters[at]];
  return LETTER.test(before) && (COMBINING.test(after) || (LETTER.test(after) && JOINED_LETTER.test(after)));
}

// The direction of the last letter before this place, if there is one near.
function directionAt(characters, at) {
  const letter = characters.slice(Math.max(0, at - 200), at).findLast((character) => /\p{L}/u.test(character));
  return letter === undefined ? "" : RIGHT_TO_LEFT.test(letter) ? "after-rtl" : "after-ltr";
}

// Spans become marks inside marks. One that crosses another is drawn in pieces.
function draw(root, characters, spans) {
  const waiting = [...spans].sort((a, b) => b[0] - a[0] || a[1] - b[1]);
  const edges = new Set([0, characters.length]);
  for (const [start, end] of spans) {
    let wordEnd = end;
    while (isInsideJoinedWord(characters, wordEnd)) wordEnd++;
    edges.add(start).add(end).add(wordEnd);
  }
  const open = [];
  const untagged = []; // Spans that have ended. A tag waits for the end of a joined word.
  let at = 0;

  const innermost = () => open.at(-1)?.mark ?? root;
  const start = (span) => {
    const mark = colour(element(innermost(), "mark"), span[2]);
    mark.classList.toggle("joined-start", isInsideJoinedWord(characters, at));
    mark.span = span;
    open.push({ span, mark, height: 0 });
  };
  const addTags = () => {
    for (const [, , label, score, kind] of isInsideJoinedWord(characters, at) ? [] : untagged.splice(0)) {
      const tag = colour(element(innermost(), "span", `tag ${directionAt(characters, at)}`), label);
      tag.dataset.label = label;
      element(tag, "span").dataset.details = [kind, score?.toFixed(2)].filter(Boolean).join(" ");
    }
  };
  const close = () => {
    const { span, mark, height } = open.at(-1);
    if (span[1] === at) untagged.push(span);
    addTags();
    open.pop();
    mark.classList.toggle("joined-end", isInsideJoinedWord(characters, at));
    mark.style.setProperty("--height", Math.min(height, MOST_PADDING));
    if (open.length) open.at(-1).height = Math.max(open.at(-1).height, height + 1);
    return span;
  };

  root.replaceChildren();
  for (const edge of [...edges].sort((a, b) => a - b)) {
    innermost().append(characters.slice(at, edge).join(""));
    at = edge;
    addTags();
    const closed = [];
    while (open.some(({ span }) => span[1] === at)) closed.unshift(close());
    closed.filter((span) => span[1] > at).forEach(start);
    while (waiting.at(-1)?.[0] === at) start(waiting.pop());
  }
}

for (const node of document.querySelectorAll(".label")) colour(node, node.textContent);
