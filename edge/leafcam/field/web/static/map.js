// The records on a map that needs no network.
import { call } from "./api.js";
import { withLocal } from "./names.js";
import { phonePosition } from "./phone.js";
import { t } from "./text.js";
import { $, element, show } from "./ui.js";

const COLOURS = ["#d55e00", "#cc79a7", "#0072b2", "#f0e442", "#56b4e9", "#e69f00", "#5b2a86"]; // told apart by most colour-blind eyes
const [HEALTHY, UNSURE, REST] = ["#009e73", "#ffffff", "#777777"];
const [RADIUS, TAP_RADIUS, TILE, MAX_ZOOM] = [7, 28, 256, 22];
let L, map, dots, me, here;
let sorts = [];
let framed = false;

export async function openMap(_, from) {
  const [found] = await Promise.all([call("map"), L ?? loadLibrary()]);
  sorts = coloured(found.sorts);
  drawKey();
  show("map-credit", found.base_map?.credit);
  $("no-points").hidden = sorts.length > 0;
  return () => {
    map ??= newMap(found.base_map);
    map.invalidateSize();
    if (from !== "record" || !framed) frame();
    dots.redraw();
    showPosition(here);
  };
}

export function showPosition(place) {
  here = place ?? phonePosition();
  $("find-me").hidden = !here;
  if (map && here) me.setLatLng([here.latitude, here.longitude]).addTo(map);
  else me?.remove();
}

async function loadLibrary() {
  await import("./vendor/leaflet/leaflet.js");
  L = window.L;
}

function newMap(base) {
  const made = L.map("chart", { attributionControl: false, zoomControl: false, maxZoom: MAX_ZOOM, fadeAnimation: false }).setView([20, 0], 1);
  if (base) L.tileLayer("api/map/{z}/{x}/{y}", { minZoom: base.zooms[0], maxNativeZoom: base.zooms[1], maxZoom: MAX_ZOOM }).addTo(made);
  // Points are painted on tiles, so that moving the map costs the same however many there are.
  dots = new (L.GridLayer.extend({ createTile }))({ maxZoom: MAX_ZOOM, zIndex: 2 }).addTo(made);
  me = L.marker([0, 0], { icon: L.divIcon({ className: "me", iconSize: [26, 26] }), interactive: false, keyboard: false });
  L.control.scale({ imperial: false }).addTo(made);
  L.control.zoom({ position: "bottomright", zoomInTitle: t("Zoom in"), zoomOutTitle: t("Zoom out") }).addTo(made);
  return made.on("click", openNearest);
}

// The commonest answers get a colour each. The rarest are painted last, on top.
function coloured(found) {
  const free = [...COLOURS];
  return found
    .sort((one, other) => other.points.length - one.points.length)
    .map(({ label, health, points }) => {
      const colour = !label.length ? UNSURE : health === "healthy" ? HEALTHY : (free.shift() ?? REST);
      const named = withLocal(label) + (health && label.length === 1 ? `, ${t(health)}` : "");
      const name = { [UNSURE]: t("Not sure"), [HEALTHY]: t("healthy"), [REST]: t("Other answers") }[colour] ?? named;
      const project = ([latitude, longitude]) => L.CRS.EPSG3857.latLngToPoint(L.latLng(latitude, longitude), 0);
      return { colour, name, points, spots: points.map(project) };
    });
}

function drawKey() {
  const key = new Map();
  for (const { colour, name, points } of sorts) key.set(colour, [name, (key.get(colour)?.[1] ?? 0) + points.length]);
  $("map-key").replaceChildren(
    ...[...key].map(([colour, [name, count]]) => {
      const dot = element("i", {});
      dot.style.background = colour;
      return element("li", {}, dot, `${name}: ${count}`);
    }),
  );
}

function frame() {
  const places = sorts.flatMap(({ points }) => points.map(([latitude, longitude]) => [latitude, longitude]));
  if (!places.length && here) places.push([here.latitude, here.longitude]);
  framed = places.length > 0;
  if (framed) map.fitBounds(places, { padding: [40, 40], maxZoom: 20, animate: false });
}

function createTile({ x, y, z }) {
  const sharpness = Math.min(devicePixelRatio, 2);
  const canvas = element("canvas", { width: TILE * sharpness, height: TILE * sharpness });
  const pen = canvas.getContext("2d");
  pen.scale(sharpness, sharpness);
  pen.lineWidth = 1.5;
  for (const { colour, spots } of sorts) {
    const painted = new Set(); // Points that all but cover each other are painted once.
    pen.fillStyle = colour;
    for (const spot of spots) {
      const across = spot.x * 2 ** z - x * TILE;
      const down = spot.y * 2 ** z - y * TILE;
      if (Math.min(across, down) < -RADIUS - 1 || Math.max(across, down) > TILE + RADIUS + 1) continue;
      const cell = Math.floor(across / 8) * TILE + Math.floor(down / 8);
      if (painted.has(cell)) continue;
      painted.add(cell);
      pen.beginPath();
      pen.arc(across, down, RADIUS, 0, 2 * Math.PI);
      pen.fill();
      pen.stroke();
    }
  }
  return canvas;
}

function openNearest({ latlng }) {
  const tapped = map.project(latlng.wrap(), 0);
  let [nearest, id] = [TAP_RADIUS / 2 ** map.getZoom(), null];
  for (const { spots, points } of sorts) {
    spots.forEach((spot, index) => {
      if (spot.distanceTo(tapped) <= nearest) [nearest, id] = [spot.distanceTo(tapped), points[index][2]];
    });
  }
  if (id) location.hash = `record/${id}`;
}

$("find-me").onclick = () => map.setView([here.latitude, here.longitude], Math.max(map.getZoom(), 17));
