// Small helpers for the page. Text only ever goes in as text nodes, never as markup.
import { t } from "./text.js";

export const $ = (id) => document.getElementById(id);
export const labelText = (label) => label.join(" / ");
export const nameOf = (record) => (record.another_plant ? [t("Another plant")] : (record.verdict ?? record.label));
// A record's first photo can change, and thumbnails are cached.
export const thumbnailOf = (record) => `api/records/${record.id}/thumbnail?${encodeURIComponent(record.photos[0].slice(-12))}`;
export const pause = (ms) => new Promise((resume) => setTimeout(resume, ms));

export function element(tag, properties, ...children) {
  const node = Object.assign(document.createElement(tag), properties);
  node.append(...children);
  return node;
}

export function show(id, text) {
  $(id).textContent = text ?? "";
  $(id).hidden = !text;
}

export function percent(share) {
  return share > 0.99 ? ">99%" : share < 0.01 ? "<1%" : `${Math.round(100 * share)}%`;
}

export function timeText(time, source) {
  // The time is shown as it was at the plant, whatever zone the phone is in now, and as a search finds it.
  const zone = time.endsWith("+00:00") && new Date().getTimezoneOffset() ? " UTC" : "";
  return time.slice(0, 16).replace("T", " ") + zone + (source === "untrusted" ? ` (${t("time not trusted")})` : "");
}

export function placeText(place) {
  const accuracy = place.accuracy ? ` ±${Math.ceil(place.accuracy)} m` : "";
  return `${place.latitude.toFixed(5)}, ${place.longitude.toFixed(5)}${accuracy} (${t(place.source)})`;
}

let toastTimer;

export function toast(text, undo) {
  $("toast-text").textContent = text;
  $("toast").hidden = false;
  $("undo").hidden = !undo;
  $("undo").onclick = action(async () => {
    await undo();
    $("toast").hidden = true;
  });
  clearTimeout(toastTimer);
  toastTimer = setTimeout(() => ($("toast").hidden = true), undo ? 10000 : 4000);
}

// An event handler that disables its control while it works, and shows what went wrong.
export function action(work) {
  return async (event) => {
    if (event?.type === "submit") event.preventDefault();
    const control = event?.currentTarget?.matches?.("button, input[type=file]") ? event.currentTarget : {};
    control.disabled = true;
    show("alert", null);
    try {
      await work(event);
    } catch (error) {
      show("alert", error.message);
    } finally {
      control.disabled = false;
      if (control.type === "file") control.value = "";
    }
  };
}
