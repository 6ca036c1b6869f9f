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

// On a phone, the navigation and the tabs scroll sideways. Each keeps its current link in the middle.
const centrer = new ResizeObserver((entries) => {
  for (const { target } of entries) {
    const here = target.querySelector("[aria-current=page], [aria-current=true]");
    if (here instanceof HTMLElement) target.scrollLeft = here.offsetLeft - (target.clientWidth - here.offsetWidth) / 2;
  }
});
function centreLinks() {
  centrer.disconnect();
  document.querySelectorAll(".side nav, .tabs").forEach((links) => centrer.observe(links));
}
centreLinks();
document.addEventListener("htmx:after:settle", centreLinks);

// A menu closes on Escape or a click elsewhere, and lists the time zones when it first opens.
document.addEventListener("keydown", ({ key }) => {
  const summary = document.querySelector(".menu[open] > summary");
  if (key !== "Escape" || !(summary instanceof HTMLElement)) return;
  summary.click();
  summary.focus();
});
document.addEventListener("click", ({ target }) => {
  const menu = document.querySelector(".menu[open]");
  if (target instanceof Node && !menu?.contains(target)) menu?.removeAttribute("open");
  document.querySelector("#zones:empty")?.append(...["UTC", ...Intl.supportedValuesOf("timeZone")].map((zone) => new Option(zone)));
});

// The feed holds still while someone is using it, and while nobody can see it.
document.addEventListener("htmx:before:request", (event) => {
  const feed = event.target instanceof Element && event.target.closest("#feed");
  if (feed && (document.hidden || feed.matches(":hover, :focus-within"))) event.preventDefault();
});

// A redirect means that the session has ended, and the sign-in page must not become part of this one.
document.addEventListener("htmx:before:response", (event) => {
  if (!(event instanceof CustomEvent) || !event.detail.ctx.response.raw.redirected) return;
  event.preventDefault();
  location.reload();
});
