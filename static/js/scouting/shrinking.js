// A smaller copy of a camera's JPEG, for a slow connection. It keeps the time, position and orientation.

import { digestOf } from "./digest.js";

const LONG_SIDE = 2048;
const QUALITY = 0.85;

// A photo that was made smaller names its `original`, so that the server knows it again at any size.
// They are drawn one at a time, which spares the phone's memory.
export async function shrunk(photos) {
  const results = [];
  for (const photo of photos) {
    const blob = await smaller(photo.blob);
    results.push(blob === photo.blob ? photo : { ...photo, blob, original: await digestOf(photo.blob) });
  }
  return results;
}

// Resolves to the blob itself where it is no JPEG, is small already, or cannot be drawn.
async function smaller(blob) {
  try {
    const [start, end] = exifSpan(new DataView(await blob.arrayBuffer()));
    // Drawn without its EXIF, the picture stays as the sensor lay, so the orientation that is put back still holds.
    const image = await createImageBitmap(new Blob([blob.slice(0, start), blob.slice(end)]));
    const small = await redrawn(image).finally(() => image.close());
    if (!small || small.size >= blob.size) return blob;
    return new Blob([small.slice(0, 2), blob.slice(start, end), small.slice(2)], { type: small.type });
  } catch {
    return blob;
  }
}

// Each segment before the picture (FFDA) is a marker, a length, and its content.
function exifSpan(bytes) {
  if (bytes.getUint16(0) !== 0xffd8) throw new Error("Not a JPEG.");
  for (let at = 2; bytes.getUint16(at) !== 0xffda; ) {
    const end = at + 2 + bytes.getUint16(at + 2);
    if (bytes.getUint16(at) === 0xffe1 && bytes.getUint32(at + 4) === 0x45786966) return [at, end]; // "Exif"
    at = end;
  }
  return [2, 2];
}

async function redrawn(image) {
  const scale = LONG_SIDE / Math.max(image.width, image.height);
  if (scale >= 1) return null;
  const [width, height] = [image.width, image.height].map((edge) => Math.ceil(edge * scale));
  const canvas = Object.assign(document.createElement("canvas"), { width, height });
  Object.assign(canvas.getContext("2d"), { imageSmoothingQuality: "high" }).drawImage(image, 0, 0, width, height);
  return new Promise((resolve) => canvas.toBlob(resolve, "image/jpeg", QUALITY));
}
