// Browser only puts a link's query in its editor. This runs it too, if it is ukg's for an entity's neighbourhood.
// Any site can link here, so the whole address must match, and no other query is ever run.
"use strict";

const NEIGHBOURHOOD = new RegExp(PATTERN);
const [, encoded] = location.href.match(/^[^?#]*\?dbms=bolt%3A%2F%2F127\.0\.0\.1%3A\d+&cmd=edit&arg=([\w%.-]+)$/) ?? [];
const query = decodeURIComponent(encoded ?? "");
const squeezed = (text) => text.replace(/\s/g, "");

if (NEIGHBOURHOOD.test(query)) {
  new MutationObserver((_, observer) => {
    const editor = document.querySelector("#monaco-main-editor .view-lines");
    // The page of saved queries appears once the visitor has signed in and has the style.
    if (!document.querySelector(".ukg-queries") || squeezed(editor?.textContent ?? "") !== squeezed(query)) return;
    observer.disconnect();
    document.querySelector("[data-testid=editor-Run]").click();
  }).observe(document.body, { childList: true, subtree: true });
}
