// Sending a comment. Its text leaves the box at once, so that nothing sends it twice, and returns if it is not saved.

let sending = Promise.resolve();
let unsaved = null;

export const commentSettled = () => sending;

// Empties the box. `putBack` returns the text to it, before whatever has been typed since.
export function takeComment(box) {
  const text = box.value;
  box.value = "";
  return { text, putBack: () => (box.value = [text, box.value].filter(Boolean).join("\n")) };
}

export const returnUnsavedComment = () => {
  unsaved?.putBack();
  unsaved = null;
};

document.addEventListener("htmx:beforeSend", ({ target, detail }) => {
  if (target.id !== "comment-form") return;
  unsaved = takeComment(target.elements.text);
  sending = new Promise((settle) => detail.xhr.addEventListener("loadend", settle)).then(returnUnsavedComment);
});
document.addEventListener("comment-saved", () => (unsaved = null));
document.addEventListener("keydown", (event) => {
  if (event.target.id !== "comment-text" || event.key !== "Enter" || !(event.ctrlKey || event.metaKey)) return;
  event.target.form.requestSubmit();
  event.target.blur();
});
