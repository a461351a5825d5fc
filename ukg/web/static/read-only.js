// What base.css hides from a read-only reviewer must not answer to its key either.
"use strict";

for (const control of document.querySelectorAll("[data-key]")) {
  if (!control.getClientRects().length) delete control.dataset.key;
}
