// The drop zone: works out what was chosen, uploads it and shows how far it has got.

import { Unreadable, onDrop, onFiles, withPaths } from "../files.js";
import { bundle, single } from "./contents.js";
import { Refused, Upload } from "./sending.js";

const PHOTO = /\.(jpe?g|png|hei[cf]|webp|avif|tiff?|bmp|gif|jfif)$/i;
const ARCHIVE = /\.(zip|tar|tgz|gz|bz2|xz|zst)$/i;
const TABLE = /\.(csv|tsv|txt|xlsx)$/i;
const MB = 2 ** 20;

const form = document.getElementById("upload");
const texts = form.dataset;
const part = (name) => form.querySelector(`[data-part=${name}]`);
const label = () => form.elements.label.value.trim();
let awaitingLabel = [];
let upload = null;

function choose(picked) {
  if (upload) return;
  if (!picked.length) return complain(texts.nothing);
  const isPhoto = ({ path, file }) => PHOTO.test(path) || file.type.startsWith("image/");
  const needsBundle = picked.some((each) => each.path.includes("/") || isPhoto(each));
  const alone = ({ path }) => !needsBundle || (ARCHIVE.test(path) && !path.includes("/"));
  const rest = picked.filter((each) => !alone(each));
  const folders = new Set(rest.filter(({ path }) => path.includes("/")).map(({ path }) => path.split("/")[0]));
  // A label that is asked for below is the loose photos' alone: an archive beside them keeps its own.
  const contents = picked.filter(alone).map((each) => ({ ...single(each), label: label() }));
  if (rest.length) contents.push(bundle([...folders].join(", ") || texts.loose, rest));
  const unlabelled = rest.length && !folders.size && !rest.some(({ path }) => TABLE.test(path));
  if (unlabelled && !label()) return askForLabel(contents);
  send(contents);
}

function askForLabel(contents) {
  awaitingLabel = contents;
  part("one-label").open = true;
  part("question").hidden = part("go").hidden = false;
  form.elements.label.focus();
}

async function send(contents) {
  part("question").hidden = part("go").hidden = part("error").hidden = true;
  awaitingLabel = [];
  let arrived = true;
  try {
    for (const content of contents) arrived &&= await sendOne(content);
  } catch (error) {
    arrived = false;
    if (error instanceof Unreadable) cannotRead(error);
    else if (error instanceof Refused) complain(error.message || texts.refused);
    else throw error;
  } finally {
    upload = null;
  }
  if (arrived) return location.assign(texts.next);
  part("sending").hidden = true;
  part("chooser").hidden = false;
}

function sendOne(content) {
  part("chooser").hidden = true;
  part("sending").hidden = false;
  part("name").textContent = content.name;
  let first = null;
  upload = new Upload(texts.url, form.elements.csrfmiddlewaretoken.value, {
    onWaiting: (waiting) => (part("waiting").hidden = !waiting),
    onProgress(sent, size) {
      first ??= { sent, at: performance.now() };
      const seconds = ((performance.now() - first.at) / 1000) * ((size - sent) / (sent - first.sent));
      showProgress(sent, size, seconds);
    },
  });
  return upload.send(content, content.label ?? label());
}

function showProgress(sent, size, seconds) {
  Object.assign(form.querySelector("progress"), { max: size, value: sent });
  part("sent").textContent = texts.sent.replace("%sent", Math.floor(sent / MB)).replace("%size", Math.ceil(size / MB));
  const [text, count] = seconds < 90 ? [texts.seconds, seconds] : [texts.minutes, seconds / 60];
  part("left").textContent = Number.isFinite(seconds) ? text.replace("%n", Math.ceil(count)) : "";
}

function complain(text) {
  Object.assign(part("error"), { textContent: text, hidden: false });
}

const cannotRead = (error) => complain(`${texts.unreadable} ${error.message}`);

onDrop(part("chooser"), choose, cannotRead);
onFiles(form, (input) => {
  choose(withPaths(input.files));
  input.value = "";
});
form.addEventListener("submit", (event) => {
  event.preventDefault();
  if (awaitingLabel.length && label()) send(awaitingLabel);
});
part("cancel").addEventListener("click", () => upload?.cancel());

addEventListener("beforeunload", (event) => upload && event.preventDefault());
// A job that ends reloads the page, which must wait for the upload.
document.addEventListener("htmx:beforeRequest", (event) => upload && event.detail.requestConfig.verb === "get" && event.preventDefault());
