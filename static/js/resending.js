// After Back, a form that was saved still carries the values that it was first opened with. It then also sends what
// it sent before, or the server would take a value that was changed back for one that nobody touched.

const opened = document.querySelector("input[data-opened]");
const before = Object.assign(document.createElement("input"), { type: "hidden", name: `${opened.name}-sent` });

opened.form.addEventListener("submit", () => {
  before.remove();
  const values = new URLSearchParams(new FormData(opened.form));
  values.delete(opened.name);
  if (history.state?.sent) {
    before.value = history.state.sent;
    opened.after(before);
  }
  history.replaceState({ ...history.state, sent: values.toString() }, "");
});
