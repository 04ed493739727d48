// Files that a person picks or drops.

// Calls `take` with each file input that gets files, also those chosen while the script was still loading.
export function onFiles(form, take) {
  for (const input of form.querySelectorAll("[type=file]")) {
    const look = () => input.files.length && take(input);
    input.addEventListener("change", look);
    look();
  }
}

export const withPaths = (files) => [...files].map((file) => ({ path: file.webkitRelativePath || file.name, file }));

// Its message is the path of a file or folder that could not be read.
export class Unreadable extends Error {}

// Calls `take` with the {path, file} of all that is dropped, folders opened, or `refuse` with an Unreadable.
// The whole page takes a drop, since a near miss would otherwise open the file in place of the page.
export function onDrop(zone, take, refuse) {
  for (const type of ["dragover", "dragleave", "drop"]) {
    document.addEventListener(type, (event) => {
      if (!event.dataTransfer.types.includes("Files")) return;
      event.preventDefault();
      zone.classList.toggle("over", type === "dragover");
      if (type === "drop") dropped(event.dataTransfer).then(take, refuse);
    });
  }
}

async function dropped({ items }) {
  const files = [...items].filter((item) => item.kind === "file");
  const opened = files.map((item) => (item.webkitGetAsEntry() ? walk(item.webkitGetAsEntry()) : withPaths([item.getAsFile()])));
  return (await Promise.all(opened)).flat();
}

async function walk(entry) {
  const path = entry.fullPath.slice(1);
  const call = (owner, method) => new Promise((resolve, reject) => owner[method](resolve, () => reject(new Unreadable(path))));
  if (entry.isFile) return [{ path, file: await call(entry, "file") }];
  const [reader, found] = [entry.createReader(), []];
  // A folder hands over its entries a hundred at a time.
  for (let some; (some = await call(reader, "readEntries")).length; ) found.push(await Promise.all(some.map(walk)));
  return found.flat(2);
}
