// The SHA-256 of a file, by which the server knows a photo.

export async function digestOf(blob) {
  const bytes = new Uint8Array(await blob.arrayBuffer());
  // crypto.subtle exists only under HTTPS.
  const hash = crypto.subtle ? await crypto.subtle.digest("SHA-256", bytes) : sha256(bytes);
  return Array.from(new Uint8Array(hash), (byte) => byte.toString(16).padStart(2, "0")).join("");
}

// As in FIPS 180-4, whose constants are the fractions of the roots of the first 64 primes.
const NUMBERS = Array.from({ length: 310 }, (_, index) => index + 2);
const PRIMES = NUMBERS.filter((number) => NUMBERS.every((factor) => factor >= number || number % factor));
const fraction = (root) => (root % 1) * 2 ** 32;
const INITIAL = Int32Array.from(PRIMES.slice(0, 8), (prime) => fraction(Math.sqrt(prime)));
const ROUNDS = Int32Array.from(PRIMES, (prime) => fraction(Math.cbrt(prime)));
const rotate = (word, bits) => (word >>> bits) | (word << (32 - bits));

function sha256(bytes) {
  const message = new DataView(new ArrayBuffer(Math.ceil((bytes.length + 9) / 64) * 64));
  new Uint8Array(message.buffer).set(bytes);
  message.setUint8(bytes.length, 0x80);
  message.setBigUint64(message.byteLength - 8, BigInt(bytes.length * 8));
  const [state, words] = [INITIAL.slice(), new Int32Array(64)];
  for (let start = 0; start < message.byteLength; start += 64) {
    schedule(words, message, start);
    compress(state, words);
  }
  const hash = new DataView(new ArrayBuffer(32));
  state.forEach((word, index) => hash.setInt32(4 * index, word));
  return hash.buffer;
}

function schedule(words, message, start) {
  for (let at = 0; at < 16; at++) words[at] = message.getInt32(start + 4 * at);
  for (let at = 16; at < 64; at++) {
    const early = rotate(words[at - 15], 7) ^ rotate(words[at - 15], 18) ^ (words[at - 15] >>> 3);
    const late = rotate(words[at - 2], 17) ^ rotate(words[at - 2], 19) ^ (words[at - 2] >>> 10);
    words[at] = words[at - 16] + early + words[at - 7] + late;
  }
}

function compress(state, words) {
  let [a, b, c, d, e, f, g, h] = state;
  for (let at = 0; at < 64; at++) {
    const first = h + (rotate(e, 6) ^ rotate(e, 11) ^ rotate(e, 25)) + ((e & f) ^ (~e & g)) + ROUNDS[at] + words[at];
    const second = (rotate(a, 2) ^ rotate(a, 13) ^ rotate(a, 22)) + ((a & b) ^ (a & c) ^ (b & c));
    [a, b, c, d, e, f, g, h] = [(first + second) | 0, a, b, c, (d + first) | 0, e, f, g];
  }
  [a, b, c, d, e, f, g, h].forEach((word, index) => (state[index] += word));
}
