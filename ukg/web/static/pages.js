// Keys and small comforts. Every page works without them.
"use strict";

const isField = (element) => element.matches("input:not([type=checkbox]), textarea, select");
let isLeaving = false;
let begun = ""; // the first of two keys, such as X and then 2

// What is remembered lasts as long as the tab, and so through a new sign-in.
const recall = (name) => JSON.parse(sessionStorage.getItem(name));
const remember = (name, value) =>
  value ? sessionStorage.setItem(name, JSON.stringify(value)) : sessionStorage.removeItem(name);

// Unsent notes are not the next person's.
const reviewer = document.querySelector(".who bdi")?.textContent;
if (reviewer && reviewer !== (recall("reviewer") ?? reviewer)) sessionStorage.clear();
if (reviewer) remember("reviewer", reviewer);

// The answer that led here, if any. The server redirects once it has stored one, and a refusal is a page of its own.
const sent = recall("sent");
remember("sent", null);
if (sent?.draft && recall(sent.draft)) {
  const [arrival] = performance.getEntriesByType("navigation");
  const isStored = arrival.type === "navigate" && arrival.redirectCount > 0;
  remember(sent.draft, isStored ? null : { ...recall(sent.draft), isUnsaved: true });
}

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
  // A key that is held down must not answer questions that nobody has read.
  if (event.repeat || event.key === "Shift") return;
  const typed = begun + event.key.toLowerCase();
  const keyed = [...document.querySelectorAll("[data-key]")];
  const target = keyed.find((element) => element.dataset.key === typed);
  begun = !target && keyed.some((element) => element.dataset.key.startsWith(typed)) ? typed : "";
  for (const element of keyed) element.classList.toggle("begun", !!begun && element.dataset.key.startsWith(begun));
  if (!target) return;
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
  if (event.target.method !== "post" || event.defaultPrevented) return;
  if (event.target.matches("[action='/sign-out']")) sessionStorage.clear();
  if (isLeaving) return event.preventDefault();
  isLeaving = true;
  event.submitter?.classList.add("pressed");
  setTimeout(() => (isLeaving = false), 5000); // the server may be away
});
window.addEventListener("pageshow", () => (isLeaving = false));

for (const form of document.querySelectorAll("[data-submit-on-change]")) {
  // An arrow key changes a closed list at each step, on the way to the choice. Enter ends that.
  const button = form.querySelector("button");
  let isStepping = false;
  if (button) button.hidden = true;
  form.addEventListener("keydown", (event) => {
    isStepping = !event.altKey && !["Enter", " ", "Tab"].includes(event.key);
    if (event.key !== "Enter" || button?.hidden) return;
    event.preventDefault();
    form.submit();
  });
  for (const end of ["keyup", "pointerdown"]) form.addEventListener(end, () => (isStepping = false));
  form.addEventListener("change", () => {
    if (!isStepping) form.submit();
    else if (button) button.hidden = false;
  });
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
  const isInUse =
    isLeaving || isField(document.activeElement) || document.querySelector("details[open] form, [form]:checked");
  if (status && (status.unapplied_decisions === 0 || status.problem) && !isInUse) location.reload();
  else setTimeout(reloadWhenApplied, 500);
}
if (document.querySelector("[data-reload-when-applied]")) setTimeout(reloadWhenApplied, 500);
