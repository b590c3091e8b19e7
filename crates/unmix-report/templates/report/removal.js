"use strict";
const boxes = [...document.querySelectorAll("input[name=remove]")];
const [ticked, command, list, copy] =
  ["ticked", "command", "list", "copy"].map((id) => document.getElementById(id));

function update() {
  const chosen = boxes.filter((box) => box.checked).map((box) => box.value);
  list.textContent = chosen.join(list.dataset.comma) || list.dataset.none;
  ticked.textContent = chosen.length ? `${chosen.length} to remove` : "Tick what to remove";
  for (const link of document.querySelectorAll(".index a")) {
    link.classList.toggle("ticked", chosen.includes(link.dataset.component));
  }
  copy.textContent = "Copy";
}

async function copyCommand() {
  // Where the clipboard is refused, the selection is ready for the reader's own keys.
  getSelection().selectAllChildren(command);
  try {
    await navigator.clipboard.writeText(command.textContent);
    copy.textContent = "Copied";
  } catch {
    copy.textContent = "Press Ctrl+C";
  }
}

function goTo(box) {
  box.focus({ preventScroll: true });
  box.closest("article").scrollIntoView({ block: "nearest" });
}

boxes.forEach((box, at) => {
  box.addEventListener("change", update);
  box.addEventListener("keydown", (event) => {
    const next = boxes[at + { ArrowDown: 1, ArrowUp: -1 }[event.key]];
    if (next) {
      event.preventDefault();
      goTo(next);
    } else if (event.key === "Enter") {
      copy.focus();
    }
  });
});
copy.addEventListener("click", copyCommand);
// Browsers restore ticks on reload, after scripts have run.
addEventListener("pageshow", update);
