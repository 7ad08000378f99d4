// A record's time, place, plot and observer, set by hand.
import { t } from "./text.js";
import { $ } from "./ui.js";

const typed = () => ["date", "time", "latitude", "longitude", "plot", "observer"].map((name) => $(`new-${name}`));
let shown;
let offset;

export function showCircumstances({ time, time_source, place, plot, observer }) {
  const trusted = time_source === "untrusted" ? "" : time; // A wrong date must not be one tap from a vouched one.
  shown = [trusted.slice(0, 10), trusted.slice(11, 16), String(place?.latitude ?? ""), String(place?.longitude ?? ""), plot, observer];
  offset = trusted.slice(19);
  typed().forEach((input, index) => (input.value = shown[index]));
}

// Only what the person changed becomes their word.
export function changedCircumstances() {
  const [date, time, latitude, longitude, plot, observer] = typed().map((input) => input.value);
  const json = { ...(plot !== shown[4] && { plot }), ...(observer !== shown[5] && { observer }) };
  if (date !== shown[0] || time !== shown[1]) {
    if (!date) throw new Error(t("Give a date."));
    json.time = time ? `${date}T${time}${offset}` : date;
  }
  if (latitude !== shown[2] || longitude !== shown[3]) {
    if (!latitude !== !longitude) throw new Error(t("Give both latitude and longitude, or neither."));
    json.place = latitude ? { latitude: Number(latitude), longitude: Number(longitude) } : null;
  }
  return json;
}
