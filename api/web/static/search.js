// Search in a published site, over the `searchIndex` that is written beside this file.
"use strict";

const MOST_RESULTS = 200;
const PASSAGE_LENGTH = 260;
const form = document.getElementById("_search");
const fold = (text) => text.normalize("NFD").replace(/[\u0300-\u036f]/g, "").toLowerCase();
const entries = searchIndex.map((e) => ({ ...e, foldedTitle: fold(e.title), folded: fold(e.text) }));
const meanLength = entries.reduce((sum, entry) => sum + entry.text.length, 1) / entries.length;
let aspects = new URLSearchParams(location.search).getAll("aspect");

// A pattern for each word that matters, which also finds the word with another ending.
function patternsOf(question) {
  const words = fold(question).match(/[\p{L}\p{N}\p{M}]+[+#]*/gu) ?? [];
  const telling = words.filter((word) => !stopWords.has(word));
  return [...new Set(telling.length ? telling : words)].map((word) => {
    const start = word.replace(/(?<=.{4})(ations?|ing|ies|ed|es|s|e|y)$/, "").replaceAll("+", "\\+");
    // These scripts put no spaces between words.
    if (/[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Thai}]/u.test(word)) return new RegExp(start, "gu");
    const ending = word.length > 2 ? "[\\p{L}\\p{M}]*" : "(?![\\p{L}\\p{N}])";
    return new RegExp(`(?<![\\p{L}\\p{N}])${start}${ending}`, "gu");
  });
}

const occurrences = (text, pattern) => text.match(pattern)?.length ?? 0;

// BM25, in which a word of the title counts as several.
function rank(candidates, question, patterns) {
  const counts = candidates.map((entry) =>
    patterns.map((p) => occurrences(entry.folded, p) + 8 * occurrences(entry.foldedTitle, p)));
  const weights = patterns.map((_, n) =>
    Math.log(1 + candidates.length / (counts.filter((each) => each[n]).length + 0.5)));
  const number = Number(question.match(/^\s*[a-z]{0,4}[\s#-]*(\d+)\s*$/i)?.[1]);
  const scored = candidates.map((entry, row) => {
    const length = 1.2 * (0.25 + (0.75 * entry.text.length) / meanLength);
    const score = counts[row].reduce((sum, count, n) => sum + (weights[n] * count) / (count + length), 0);
    const isNamed = entry.number === number;
    return { entry, score: isNamed ? Infinity : score, hasAll: isNamed || counts[row].every(Boolean) };
  });
  const found = scored.filter((each) => each.score > 0).sort((a, b) => b.score - a.score);
  const complete = found.filter((each) => each.hasAll);
  // A few words are all wanted. Of a question, some may well be missing from the answer.
  const chosen = complete.length && patterns.length < 3 ? complete : found;
  return { results: chosen.map((each) => each.entry), isPartial: found.length > 0 && !complete.length };
}

function passageOf(entry, patterns) {
  const worth = (line) => patterns.filter((p) => occurrences(fold(line), p)).length + (line.length > 60) / 2;
  const best = entry.text.split("\n").reduce((a, b) => (worth(b) > worth(a) ? b : a)).trim();
  if (worth(best) < 1) return entry.gist;
  const first = Math.min(...patterns.map((p) => fold(best).search(p)).filter((at) => at >= 0));
  const start = first > PASSAGE_LENGTH / 2 ? best.lastIndexOf(" ", first - 60) + 1 : 0;
  const end = start + PASSAGE_LENGTH;
  return `${start ? "…" : ""}${best.slice(start, end)}${end < best.length ? "…" : ""}`;
}

function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

function resultOf(entry, patterns) {
  const head = element("div", { className: "result" }, element("a", { href: entry.address }, entry.title), " ");
  if (entry.number !== null) head.prepend(element("span", { className: "no" }, entry.number), " ");
  const [key, text] = entry.standing ?? Array(2).fill(entry.aspects[0].split("/")[1]);
  head.append(element("span", { className: `badge ${key}` }, text), " ");
  head.append(element("span", { className: "soft small" }, entry.day));
  const passage = patterns.length ? passageOf(entry, patterns) : entry.gist;
  const pieces = passage.split(/([\p{L}\p{N}\p{M}]+)/u).map((piece) =>
    patterns.some((p) => occurrences(fold(piece), p)) ? element("mark", {}, piece) : piece);
  return element("li", {}, head, element("p", { className: patterns.length ? "passage" : "gist" }, ...pieces));
}

function filterOf(aspect) {
  const button = element("button", { className: "pill", ariaLabel: `Drop ${aspect}` }, `${aspect} ×`);
  button.addEventListener("click", () => {
    aspects = aspects.filter((other) => other !== aspect);
    search();
  });
  return button;
}

function search() {
  const question = form.q.value;
  const patterns = patternsOf(question);
  const candidates = entries.filter((entry) => aspects.every((aspect) => entry.aspects.includes(aspect)));
  const { results, isPartial } = patterns.length ? rank(candidates, question, patterns) : { results: candidates };
  const count = `${results.length.toLocaleString("en")} ${results.length === 1 ? "result" : "results"}`;
  const remark = isPartial ? ", none with all the words" : "";
  const cut = results.length > MOST_RESULTS ? `; the first ${MOST_RESULTS} are shown` : "";
  document.getElementById("_count").textContent = count + remark + cut;
  document.getElementById("_filters").replaceChildren(...aspects.map(filterOf));
  const shown = results.slice(0, MOST_RESULTS).map((entry) => resultOf(entry, patterns));
  document.getElementById("_results").replaceChildren(...shown);
  const address = new URLSearchParams([["q", question], ...aspects.map((aspect) => ["aspect", aspect])]);
  history.replaceState(null, "", `?${address}`);
}

let pending;
form.q.value = new URLSearchParams(location.search).get("q") ?? "";
form.addEventListener("input", () => {
  clearTimeout(pending);
  pending = setTimeout(search, 150);
});
form.addEventListener("submit", (event) => {
  event.preventDefault();
  search();
});
search();
