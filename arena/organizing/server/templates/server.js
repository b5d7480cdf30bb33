"use strict";
// Each part with data-live follows the server. The first one says how often, in seconds.
const parts = (page) => [...page.querySelectorAll("[data-live]")];
const shown = new Map(parts(document).map((part) => [part.id, part.innerHTML]));

async function refresh() {
  const answer = await fetch("./");
  if (!answer.ok) return;
  const page = new DOMParser().parseFromString(await answer.text(), "text/html");
  for (const part of parts(page)) {
    const old = document.getElementById(part.id);
    old.dataset.live = part.dataset.live;
    if (part.innerHTML === shown.get(part.id) || isInUse(old)) continue;
    shown.set(part.id, part.innerHTML);
    old.replaceChildren(...part.childNodes);
  }
}

// Replacing it would drop a chosen file, or move a button from under the pointer.
const isInUse = (part) => part.querySelector("input[type=file]")?.files.length || part.querySelector("details[open] form");

async function follow() {
  for (;;) {
    await new Promise((done) => setTimeout(done, 1000 * parts(document)[0].dataset.live));
    await new Promise(requestAnimationFrame); // A hidden page waits here.
    await refresh().catch(() => {}); // The server may be restarting.
  }
}

document.addEventListener("change", ({ target }) => {
  const limit = target.form.dataset.mb;
  const isTooLarge = target.files[0]?.size > limit * 2 ** 20;
  target.setCustomValidity(isTooLarge ? `This file is larger than the limit of ${limit} MB.` : "");
  target.reportValidity();
});

follow();
