// Small conveniences. Every page works without them.
"use strict";

const COPIED_MS = 1500;

// A form with data-confirm asks before it is sent.
document.addEventListener("submit", (event) => {
  const question = event.target instanceof HTMLFormElement && event.target.dataset.confirm;
  if (question && !confirm(question)) event.preventDefault();
});

// A button with data-copy copies the text before it.
document.addEventListener("click", async ({ target }) => {
  if (!(target instanceof HTMLElement) || !target.matches("[data-copy]") || !target.previousElementSibling) return;
  getSelection()?.selectAllChildren(target.previousElementSibling);
  if (!isSecureContext) return; // There is no clipboard over plain HTTP, so the selection has to do.
  await navigator.clipboard.writeText(target.previousElementSibling.textContent ?? "");
  target.textContent = "Copied";
  setTimeout(() => (target.textContent = "Copy"), COPIED_MS);
});

// On a phone the navigation scrolls sideways.
const pageLinks = document.querySelector(".side nav");
const here = pageLinks?.querySelector("[aria-current=page]");
if (pageLinks && here instanceof HTMLElement) pageLinks.scrollLeft = here.offsetLeft - pageLinks.clientWidth / 2;
