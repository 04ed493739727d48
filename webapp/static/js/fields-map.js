// Draws the fields and points of fields/map.html.

const element = document.getElementById("map");
const { tiles, credit, shapes, points } = JSON.parse(document.getElementById("map-content").textContent);
const MAX_LABELS = 200;
const GREEN = "#1c6339";
const RED = "#9c2216";

export const map = L.map(element, { zoomControl: false, scrollWheelZoom: false, maxZoom: 21, zoomSnap: 0.1 });
L.control.zoom({ zoomInTitle: element.dataset.zoomIn, zoomOutTitle: element.dataset.zoomOut }).addTo(map);
L.control.scale({ imperial: false }).addTo(map);
map.attributionControl.setPrefix(false);
// The wheel scrolls the page until the map is clicked.
map.on("focus", () => map.scrollWheelZoom.enable()).on("blur", () => map.scrollWheelZoom.disable());
// Above the labels, which would otherwise hide them.
map.createPane("points").style.zIndex = 660;

function link(text, url) {
  return Object.assign(document.createElement(url ? "a" : "span"), { textContent: text }, url && { href: url });
}

// The middle of the northernmost edge.
function topOf({ type, coordinates }) {
  const rings = type === "Polygon" ? coordinates : coordinates.flat();
  const middles = rings.flatMap((ring) => ring.slice(1).map(([x, y], at) => [(y + ring[at][1]) / 2, (x + ring[at][0]) / 2]));
  return middles.reduce((top, each) => (each[0] > top[0] ? each : top));
}

function drawShape({ name, boundary, url, shade, figures = [] }) {
  const fill = shade ? { fillColor: RED, fillOpacity: 0.08 + 0.42 * shade } : { fillOpacity: 0.12 };
  const layer = L.geoJSON(boundary, { style: { color: GREEN, weight: 2, ...fill }, interactive: Boolean(url) });
  // Leaflet takes a string for HTML, so names go in as elements.
  const label = document.createElement("div");
  label.append(link(name, url), ...figures.map((figure) => link(figure.text, figure.url)));
  layer.bindTooltip(label, { permanent: shapes.length <= MAX_LABELS, direction: points.length ? "bottom" : "center" });
  // The inside of a field is left to its points.
  if (points.length) layer.on("tooltipopen", ({ tooltip }) => tooltip.setLatLng(topOf(boundary)));
  return url ? layer.on("click", () => location.assign(url)) : layer;
}

function drawPoint({ latitude, longitude, confirmed, url }) {
  const look = confirmed ? { color: "#fff", fillColor: RED, weight: 1 } : { color: "#18211a", fillColor: "#fff", weight: 2 };
  return L.circleMarker([latitude, longitude], { pane: "points", radius: 5, fillOpacity: 1, ...look }).on("click", () => location.assign(url));
}

export function show(bounds) {
  if (bounds.isValid()) map.fitBounds(bounds, { padding: [20, 20], maxZoom: 18, animate: false });
  else map.fitWorld();
}

// Labels would pile up where fields are specks, as when several farms are in view. Their figures go first.
function hideCrowdedLabels() {
  const boxes = fields.getLayers().map((layer) => layer.getBounds());
  const size = (box) => map.project(box.getNorthEast()).distanceTo(map.project(box.getSouthWest()));
  const allBelow = (pixels) => boxes.length > 1 && boxes.every((box) => size(box) < pixels);
  element.classList.toggle("tight", allBelow(150));
  element.classList.toggle("crowded", allBelow(50));
  // Leaflet centres a label by its width, which has just changed.
  fields.eachLayer((layer) => layer.getTooltip().update());
}

const fields = L.featureGroup(shapes.map(drawShape));
const marks = L.featureGroup(points.map(drawPoint));
map.on("zoomend", hideCrowdedLabels);
show(shapes.length ? fields.getBounds() : marks.getBounds());
fields.addTo(map);
marks.addTo(map);

if (tiles) {
  // OpenStreetMap's tile policy asks for a Referer, which the site's own policy would withhold,
  // for visible credit, and for no tiles beyond those in view.
  const policy = { referrerPolicy: "origin", attribution: credit, updateWhenIdle: true, updateWhenZooming: false };
  L.tileLayer(tiles, { ...policy, maxNativeZoom: 19, maxZoom: 21 }).addTo(map);
}
