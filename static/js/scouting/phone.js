// The phone's time and position, which stand only for a photo taken this moment.

const JUST_TAKEN_MS = 300_000;
// A position from the network alone can be several fields away.
const WORST_ACCURACY_M = 100;

// Some cameras let an old photo be picked, and a computer opens its file dialog instead.
export const justTaken = (file) => Math.abs(Date.now() - file.lastModified) < JUST_TAKEN_MS;

// Resolves to {latitude, longitude}, or to null.
export function locate() {
  return new Promise((resolve) => {
    if (!isSecureContext || !navigator.geolocation) return resolve(null);
    const asked = Date.now();
    const found = ({ coords: { latitude, longitude, accuracy } }) => {
      // The permission prompt can stay open while the scout walks on.
      const stillThere = Date.now() - asked < 60_000;
      resolve(stillThere && accuracy <= WORST_ACCURACY_M ? { latitude, longitude } : null);
    };
    const options = { enableHighAccuracy: true, maximumAge: 15_000, timeout: 30_000 };
    navigator.geolocation.getCurrentPosition(found, () => resolve(null), options);
  });
}

export function phoneValues(photos) {
  if (!photos.every((photo) => photo.time)) return {};
  const position = photos.find((photo) => photo.position)?.position;
  return { phone_time: photos[0].time, phone_latitude: position?.latitude, phone_longitude: position?.longitude };
}
