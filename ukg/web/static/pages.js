// Keys and small comforts. Every page works without them.
"use strict";

const isField = (element) => element.matches("input:not([type=checkbox]), textarea, select");
let isLeaving = false;

document.addEventListener("keydown", (event) => {
  if (event.ctrlKey || event.metaKey || event.altKey || event.isComposing) return;
  if (isField(event.target)) {
    const endsNote = event.key === "Enter" && !event.shiftKey && event.target.matches("textarea");
    if (event.key === "Escape" || endsNote) {
      event.preventDefault();
      event.target.blur();
    }
    return;
  }
  if (event.key === "ArrowDown" || event.key === "ArrowUp") return moveAmongResults(event);
  const target = [...document.querySelectorAll("[data-key]")].find(
    (element) => element.dataset.key === event.key.toLowerCase(),
  );
  // A key that is held down must not answer questions that nobody has read.
  if (!target || event.repeat) return;
  event.preventDefault();
  if (isField(target)) target.focus();
  else target.click();
});

function moveAmongResults(event) {
  const result = event.target.closest(".results li");
  if (!result) return;
  event.preventDefault();
  const next = event.key === "ArrowDown" ? result.nextElementSibling : result.previousElementSibling;
  next?.querySelector("a").focus();
}

document.addEventListener("submit", (event) => {
  if (event.target.method !== "post") return;
  if (isLeaving) return event.preventDefault();
  isLeaving = true;
  event.submitter?.classList.add("pressed");
  setTimeout(() => (isLeaving = false), 5000); // the server may be away
});
window.addEventListener("pageshow", () => (isLeaving = false));

for (const form of document.querySelectorAll("[data-submit-on-change]")) {
  form.addEventListener("change", () => form.submit());
}
for (const button of document.querySelectorAll("[data-needs-choice]")) {
  const update = () => (button.disabled = !document.querySelector("[name=chosen]:checked"));
  document.addEventListener("change", update);
  window.addEventListener("pageshow", update);
}
for (const summary of document.querySelectorAll("summary")) {
  const field = summary.parentElement.querySelector("select, input:not([type=hidden])");
  summary.addEventListener("click", (event) => {
    if (!field || summary.parentElement.open) return;
    event.preventDefault();
    summary.parentElement.open = true;
    field.focus();
  });
}
for (const button of document.querySelectorAll("[data-back]")) {
  button.hidden = history.length < 2;
  button.addEventListener("click", () => history.back());
}

async function reloadWhenApplied() {
  const status = await fetch("/api/status")
    .then((response) => response.json())
    .catch(() => null);
  const isInUse = isLeaving || isField(document.activeElement) || document.querySelector("details[open] form");
  if (status && (status.unapplied_decisions === 0 || status.problem) && !isInUse) location.reload();
  else setTimeout(reloadWhenApplied, 500);
}
if (document.querySelector("[data-reload-when-applied]")) setTimeout(reloadWhenApplied, 500);
