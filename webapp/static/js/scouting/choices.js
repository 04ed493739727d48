// The subject, the field and the size of photos, remembered for each person, and the buttons that open file pickers.

import { sender } from "./app.js";

const KEY = `choices-${sender}`;
let placeChosenNow = false;

// Something that has been deleted since is left to be chosen again.
export function fill(form, values) {
  for (const [name, value] of Object.entries(values)) {
    const control = form.elements[name];
    if (control?.type === "checkbox") control.checked = Boolean(value);
    else if (control && (!control.options || [...control.options].some((option) => option.value === value))) {
      control.value = value;
    }
  }
}

export function setUpChoices(form) {
  for (const button of form.querySelectorAll("[data-opens]")) {
    button.onclick = () => document.getElementById(button.dataset.opens).click();
  }
  form.elements.place.addEventListener("change", () => (placeChosenNow = true));
  try {
    fill(form, JSON.parse(localStorage.getItem(KEY)) ?? {});
    form.addEventListener("change", () => {
      const { subject, place, smaller } = formValues(form);
      localStorage.setItem(KEY, JSON.stringify({ subject, place, smaller }));
    });
  } catch {
    // The browser forbids storage, so they are chosen each time.
  }
}

export const formValues = (form) => ({ ...Object.fromEntries(new FormData(form)), placeChosenNow });

export function restoreValues(form, values) {
  fill(form, values);
  placeChosenNow = values.placeChosenNow;
}

// The form's values as the API takes them.
export function apiValues({ place, placeChosenNow, smaller, ...rest }) {
  const [farm, field] = place.split(":");
  return { ...rest, farm, field, habit: !placeChosenNow };
}
