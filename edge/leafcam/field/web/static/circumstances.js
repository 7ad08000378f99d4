// A record's time and place, set by hand.
import { $ } from "./ui.js";

const typed = () => ["date", "time", "latitude", "longitude"].map((name) => $(`new-${name}`));
let shown;
let offset;

export function showCircumstances({ time, time_source, place }) {
  const trusted = time_source === "untrusted" ? "" : time; // A wrong date must not be one tap from a vouched one.
  shown = [trusted.slice(0, 10), trusted.slice(11, 16), String(place?.latitude ?? ""), String(place?.longitude ?? "")];
  offset = trusted.slice(19);
  typed().forEach((input, index) => (input.value = shown[index]));
}

// Only what the person changed becomes their word.
export function changedCircumstances() {
  const [date, time, latitude, longitude] = typed().map((input) => input.value);
  const json = {};
  if (date !== shown[0] || time !== shown[1]) {
    if (!date) throw new Error("Give a date.");
    json.time = time ? `${date}T${time}${offset}` : date;
  }
  if (latitude !== shown[2] || longitude !== shown[3]) {
    if (!latitude !== !longitude) throw new Error("Give both latitude and longitude, or neither.");
    json.place = latitude ? { latitude: Number(latitude), longitude: Number(longitude) } : null;
  }
  return json;
}
