// Drawing a boundary. The form's list of corners holds it, so typing and drawing stay in step.

import { map, show } from "./map.js";

const list = document.getElementById("id_corners");
const words = document.getElementById("drawing").dataset;
const outline = L.polygon([], { className: "outline", weight: 3, interactive: false }).addTo(map);
const handles = L.layerGroup().addTo(map);
const earlier = [];

function corners() {
  return list.value
    .split("\n")
    .map((line) => line.trim().split(/[,;\s]+/).map(Number))
    .filter((pair) => pair.length === 2 && Math.abs(pair[0]) <= 90 && Math.abs(pair[1]) <= 180)
    .map((pair) => L.latLng(pair));
}

function change(places) {
  earlier.push(list.value);
  const round = (degrees) => Number(degrees.toFixed(7));
  list.value = places.map((place) => `${round(place.lat)}, ${round(place.wrap().lng)}`).join("\n");
  draw();
}

// `moved` gives the corners that result from leaving the handle at a place.
function addHandle(place, className, side, title, moved) {
  const icon = L.divIcon({ className, iconSize: [side, side] });
  const handle = L.marker(place, { icon, title, draggable: true, keyboard: false }).addTo(handles);
  handle.on("drag", () => outline.setLatLngs(moved(handle.getLatLng())));
  handle.on("dragend", () => change(moved(handle.getLatLng())));
}

function draw() {
  const places = corners();
  outline.setLatLngs(places);
  handles.clearLayers();
  places.forEach((place, index) => {
    addHandle(place, "handle", 44, `${words.corner} ${index + 1}`, (to) => places.with(index, to));
    if (places.length < 3) return;
    const middle = L.latLngBounds(place, places[(index + 1) % places.length]).getCenter();
    addHandle(middle, "handle edge", 24, words.edge, (to) => places.toSpliced(index + 1, 0, to));
  });
}

function atMyPosition(use) {
  const trouble = document.getElementById("no-position");
  const found = ({ coords }) => {
    const place = L.latLng(coords.latitude, coords.longitude);
    trouble.hidden = true;
    map.setView(place, Math.max(map.getZoom(), 17));
    use?.(place);
  };
  navigator.geolocation.getCurrentPosition(found, () => (trouble.hidden = false), { enableHighAccuracy: true, timeout: 30000 });
}

const add = (place) => change([...corners(), place]);
const onClick = (id, action) => document.getElementById(id).addEventListener("click", action);

function showCorners() {
  draw();
  if (corners().length) show(outline.getBounds());
}

map.getContainer().classList.add("drawing");
map.doubleClickZoom.disable();
map.on("click", ({ latlng }) => add(latlng));
list.addEventListener("change", showCorners);
onClick("find-me", () => atMyPosition());
onClick("add-position", () => atMyPosition(add));
onClick("clear", () => change([]));
onClick("undo", () => {
  list.value = earlier.pop() ?? list.value;
  draw();
});
showCorners();
