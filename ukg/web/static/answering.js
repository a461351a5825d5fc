// What protects a reviewer's work: no answer to a question unread, no note lost, and marking rows by key.
// It follows pages.js.
"use strict";

{
  const READING_MS = 700;
  const find = (selector) => document.querySelector(selector);
  const all = (selector) => [...document.querySelectorAll(selector)];

  const form = find("#answer");
  const note = find("[name=note][data-longest]");
  const marks = all(".marks input");
  const draftName = form && note ? `draft ${form.dataset.draft}` : null;

  // A key pressed twice lands on the next question. So that takes no answer until the keys have been left alone a moment.
  const guarded = sent ? all("button").filter((button) => isGuarded(button)) : [];
  let pause = null;

  function isGuarded(button) {
    const isUndo = button.form?.matches("[action='/undo']");
    return button.type === "submit" && button.form?.matches("[data-once]") && (!isUndo || sent.isUndo);
  }

  function beginPause() {
    clearTimeout(pause);
    for (const button of guarded) button.setAttribute("aria-disabled", "true");
    pause = setTimeout(() => guarded.forEach((button) => button.removeAttribute("aria-disabled")), READING_MS);
  }
  beginPause();
  // The second half of a double click may land on whatever the next page has in that place, such as Undo.
  document.addEventListener("click", (event) => {
    if (sent && event.detail > 1 && event.target.closest("button")) event.preventDefault();
  });

  document.addEventListener(
    "submit",
    (event) => {
      if (event.target.method !== "post" || isLeaving) return;
      if (event.submitter?.hasAttribute("aria-disabled")) {
        event.preventDefault();
        find("#too-soon")?.removeAttribute("hidden");
        return beginPause();
      }
      const isAnswer = event.target === form && !event.submitter?.hasAttribute("formaction");
      if (isAnswer) keepDraft();
      if (!event.target.matches("#answer, [data-once]")) return;
      remember("sent", { draft: isAnswer && draftName, isUndo: event.target !== form });
    },
    { capture: true },
  );

  // A note stays with its question, and marks with their table, until they are stored.
  function keepDraft() {
    if (!draftName) return;
    const ticked = marks.filter((mark) => mark.checked).map((mark) => mark.name + mark.value);
    const address = form.elements.back?.value ?? location.pathname + location.search;
    const isWritten = note.value || ticked.length;
    remember(draftName, isWritten && { note: note.value, ticked, address, about: form.dataset.about });
    if (isWritten) remember("latest", draftName);
  }

  function describeDraft() {
    const [length, longest] = [[...note.value].length, Number(note.dataset.longest)];
    const [written, allowed] = [length, longest].map((count) => count.toLocaleString("en"));
    const fault = length > longest ? `This note has ${written} characters. Shorten it to ${allowed}.` : "";
    note.setCustomValidity(fault);
    Object.assign(find("#too-long"), { textContent: fault, hidden: !fault });
    const count = marks.filter((mark) => mark.checked).length;
    for (const button of all("[data-save-marks]")) {
      button.disabled = !count;
      button.textContent = count ? `Save ${count} ${count === 1 ? "answer" : "answers"}` : "Save the marked";
    }
  }

  function changed() {
    keepDraft();
    describeDraft();
  }

  if (draftName) {
    const draft = recall(draftName);
    if (draft) {
      note.value = draft.note;
      for (const mark of marks) mark.checked = draft.ticked.includes(mark.name + mark.value);
      find("#unsaved").hidden = !draft.isUnsaved;
      remember(draftName, { ...draft, isUnsaved: false });
    }
    describeDraft();
    note.addEventListener("input", changed);
  }

  const latest = recall("latest");
  const left = latest !== draftName && recall(latest);
  if (left) {
    const kept = find("#kept");
    const what = left.ticked.length ? `Your marks in the ${left.about} are` : `Your note on ${left.about} is`;
    kept.querySelector("span").textContent = `${what} kept, but not saved${left.note ? `: “${left.note}”` : "."}`;
    kept.querySelector("a").href = left.address;
    kept.querySelector("button").addEventListener("click", () => {
      remember(latest, null);
      kept.hidden = true;
    });
    kept.hidden = false;
  }

  for (const mark of marks) {
    mark.addEventListener("change", () => {
      for (const other of mark.closest("td").querySelectorAll("input")) other.checked &&= other === mark;
      changed();
    });
  }
  for (const button of all("[data-mark]")) {
    button.parentElement.hidden = false;
    button.addEventListener("click", () => {
      for (const mark of marks) mark.checked = mark.matches(button.dataset.mark);
      changed();
    });
  }

  // In a table, the arrow keys move among the rows, and S and D mark one and move on.
  const rows = all(".pairs tr:has(.marks input)");
  document.addEventListener("keydown", (event) => {
    if (event.ctrlKey || event.metaKey || event.altKey || isField(event.target)) return;
    const place = rows.indexOf(event.target.closest("tr"));
    const verdict = { s: "same", d: "different" }[event.key.toLowerCase()];
    const step = verdict ? 1 : { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (!step || (verdict && event.repeat) || !rows.length || (place < 0 && !verdict)) return;
    event.preventDefault();
    const mark = verdict && rows[place]?.querySelector(`[name=${verdict}]`);
    if (mark && !mark.checked) mark.click();
    rows[place + step]?.querySelector(".marks input").focus();
  });
}
