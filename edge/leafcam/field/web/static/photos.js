// A record's photos: their heat maps, and taking one out.
import { call, request } from "./api.js";
import { t } from "./text.js";
import { $, action, element, toast } from "./ui.js";

const pathOf = (record, index) => `records/${record.id}/photos/${index}`;
// An index may come to mean another photo, and a page keeps the pictures that it has seen.
const screenCopy = (record, index) => `api/${pathOf(record, index)}/screen?${encodeURIComponent(record.photos[index].slice(-12))}`;

// `changed` is given the record whenever its photos change.
export function showPhotos(record, changed) {
  const draw = (sources, heat) => {
    for (const image of $("photos").querySelectorAll("img")) URL.revokeObjectURL(image.src);
    $("photos").replaceChildren(...sources.map((src, index) => figure(record, index, src, heat, changed)));
    $("why").ariaPressed = String(heat);
  };
  const plain = record.photos.map((_, index) => screenCopy(record, index));
  const heatMap = async (_, index) => URL.createObjectURL(await (await request(`${pathOf(record, index)}/heat`)).blob());
  draw(plain, false);
  $("why").onclick = action(async () => {
    const heat = $("why").ariaPressed !== "true";
    draw(heat ? await Promise.all(record.photos.map(heatMap)) : plain, heat);
  });
}

function figure(record, index, src, heat, changed) {
  const takeOut = (path, method, message) =>
    action(async () => {
      const { record: kept, apart } = await call(pathOf(record, index) + path, { method });
      changed(kept);
      toast(message, async () => changed(await call(`records/${record.id}/join`, { method: "POST", json: { record: apart.id, index } })));
    });
  const buttons = [
    element("button", { onclick: takeOut("", "DELETE", t("The photo is in the bin.")), className: "danger" }, t("Remove")),
    element("button", { onclick: takeOut("/split", "POST", t("The photo is now a record of its own.")) }, t("Split off")),
  ];
  const picture = element("a", { href: `api/${pathOf(record, index)}/original` }, element("img", { src, alt: heat ? t("Heat map") : t("The photo") }));
  return element("figure", {}, picture, record.photos.length > 1 ? element("div", { className: "pair" }, ...buttons) : "");
}
