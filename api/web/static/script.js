// Every page works without this. It adds completion, highlighting in pictures, and `/` to search.
// It is no module, because browsers load none from disk.
"use strict";

function highlightNeighbours(picture) {
  const parts = [...picture.querySelectorAll(".box, .line")];
  const pointAt = (element) => {
    const id = element?.closest?.(".box")?.dataset.id;
    const touches = (part) => id && [part.dataset.source, part.dataset.target].includes(id);
    const ends = parts.filter(touches).flatMap((line) => [line.dataset.source, line.dataset.target]);
    const near = new Set(id ? [id, ...ends] : []);
    picture.classList.toggle("pointed", Boolean(id));
    for (const part of parts) {
      part.classList.toggle("near", Boolean(touches(part)) || near.has(part.dataset.id));
    }
  };
  // A focus listener on the picture itself would make it a stop for the Tab key.
  const frame = picture.parentElement;
  // On a narrow screen the picture scrolls; start at what it is about.
  const subject = picture.querySelector(".focus, .side-a")?.getBoundingClientRect();
  if (subject) frame.scrollLeft += subject.left + subject.width / 2 - window.innerWidth / 2;
  for (const name of ["pointerover", "focusin"]) frame.addEventListener(name, (e) => pointAt(e.target));
  for (const name of ["pointerleave", "focusout"]) frame.addEventListener(name, () => pointAt(null));
}

function completeQueries(box, list) {
  let chosen = -1;
  let word = "";
  const typed = () => box.value.slice(0, box.selectionStart);

  function choose(index) {
    chosen = index;
    [...list.children].forEach((item, n) => item.setAttribute("aria-selected", n === index));
    box.setAttribute("aria-activedescendant", list.children[index]?.id ?? "");
  }

  function offer(words) {
    const options = words.map(({ text, kind }, n) => {
      const item = Object.assign(document.createElement("li"), { id: `_word-${n}`, textContent: text });
      item.dataset.kind = kind;
      item.setAttribute("role", "option");
      return item;
    });
    list.replaceChildren(...options);
    list.hidden = !words.length;
    box.setAttribute("aria-expanded", !list.hidden);
    choose(-1);
  }

  function accept(item) {
    const end = box.selectionStart;
    const gap = /[/.]$/.test(item.textContent) ? "" : " ";
    box.setRangeText(item.textContent + gap, end - word.length, end, "end");
    offer([]);
    suggest();
  }

  async function suggest() {
    const text = typed();
    if (!text.trim()) return offer([]);
    const answer = await fetch(`/complete?typed=${encodeURIComponent(text)}`).catch(() => null);
    const found = answer?.ok ? await answer.json() : { word: "", items: [] };
    if (text !== typed() || document.activeElement !== box) return;
    word = found.word;
    offer(found.items.filter((item) => item.text !== word));
  }

  box.addEventListener("input", suggest);
  // The list is for the place where the cursor was.
  box.addEventListener("pointerdown", () => offer([]));
  box.addEventListener("keydown", (event) => {
    const count = list.children.length;
    if (count && event.key === "ArrowDown") choose((chosen + 1) % count);
    else if (count && event.key === "ArrowUp") choose((Math.max(chosen, 0) + count - 1) % count);
    else if (count && event.key === "Escape") offer([]);
    else if (chosen >= 0 && ["Enter", "Tab"].includes(event.key)) accept(list.children[chosen]);
    else if (event.key === "Enter" && !event.shiftKey && !event.isComposing) box.form.requestSubmit();
    else if (["ArrowLeft", "ArrowRight", "Home", "End"].includes(event.key)) return offer([]);
    else return;
    event.preventDefault();
  });
  box.addEventListener("blur", () => offer([]));
  list.addEventListener("pointerdown", (event) => {
    event.preventDefault();
    if (event.target !== list) accept(event.target);
  });
}

document.querySelectorAll(".picture").forEach(highlightNeighbours);
for (const frame of document.querySelectorAll(".query")) {
  completeQueries(frame.querySelector("textarea"), frame.querySelector("ul"));
}
for (const filters of document.querySelectorAll(".narrowing")) {
  const phone = matchMedia("(max-width: 820px)");
  const fold = () => (filters.open = !phone.matches);
  phone.addEventListener("change", fold);
  fold();
}
// A second click on a button would send its form again.
for (const form of document.querySelectorAll("form[method=post]")) {
  let sent = 0;
  form.addEventListener("submit", (event) => {
    if (Date.now() - sent < 1000) event.preventDefault();
    else sent = Date.now();
  });
}
document.addEventListener("keydown", (event) => {
  const search = document.querySelector("input[type=search]");
  if (event.key === "/" && search && !event.target.closest("input, textarea, select")) {
    event.preventDefault();
    search.focus();
  }
});
