// What this device keeps: entries that are not sent yet, and each person's unfinished ones.
// An entry's kind is "observation" or "visit".

let database;

function open() {
  return new Promise((resolve, reject) => {
    const request = indexedDB.open("leafscout", 1);
    request.onupgradeneeded = () => {
      request.result.createObjectStore("outbox", { keyPath: "id" });
      request.result.createObjectStore("drafts", { keyPath: ["sender", "kind"] });
    };
    request.onsuccess = () => resolve(request.result);
    request.onerror = () => reject(request.error);
  });
}

// Resolves once the change is on the disk, with the result of the request that `work` returns.
async function transact(mode, work) {
  try {
    const connection = await (database ??= open());
    const transaction = connection.transaction(["outbox", "drafts"], mode, { durability: "strict" });
    const request = work(transaction.objectStore("outbox"), transaction.objectStore("drafts"));
    return await new Promise((resolve, reject) => {
      transaction.oncomplete = () => resolve(request.result);
      transaction.onabort = () => reject(transaction.error);
    });
  } catch (error) {
    database = undefined; // A phone may close the connection while the page is in the background.
    throw error;
  }
}

export async function entries() {
  const all = await transact("readonly", (outbox) => outbox.getAll());
  return all.sort((a, b) => b.savedAt - a.savedAt);
}

export function addEntry(entry) {
  return transact("readwrite", (outbox, drafts) => {
    drafts.delete([entry.sender, entry.kind]);
    return outbox.put(entry);
  });
}

// Leaves alone an entry that was discarded or corrected while it was being sent.
export function markRefused({ id, savedAt }, cause) {
  return transact("readwrite", (outbox) => {
    const request = outbox.get(id);
    request.onsuccess = () => request.result?.savedAt === savedAt && outbox.put({ ...request.result, cause });
    return request;
  });
}

export const removeEntry = (id) => transact("readwrite", (outbox) => outbox.delete(id));
export const loadDraft = (sender, kind) => transact("readonly", (_, drafts) => drafts.get([sender, kind]));
export const saveDraft = (draft) => transact("readwrite", (_, drafts) => drafts.put(draft));

// The copies of pages that open without a connection.
export const PAGE_CACHE = "pages";
