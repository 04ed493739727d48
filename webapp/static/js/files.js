// Calls `take` with each file input that gets files, also those chosen while the script was still loading.
export function onFiles(form, take) {
  for (const input of form.querySelectorAll("[type=file]")) {
    const look = () => input.files.length && take(input);
    input.addEventListener("change", look);
    look();
  }
}
