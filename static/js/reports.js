// The chosen field belongs to the farm that was chosen before.
document.getElementById("id_farm").addEventListener("change", ({ target }) => {
  target.form.elements.field.value = "";
  target.form.requestSubmit();
});

document.getElementById("open-pdf")?.addEventListener("click", () => document.getElementById("pdf").showModal());
