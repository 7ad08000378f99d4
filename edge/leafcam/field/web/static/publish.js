// What goes to GBIF or iNaturalist, what stays behind, and what GBIF asks first.
import { call } from "./api.js";
import { t, told } from "./text.js";
import { $, action, element } from "./ui.js";

const RECEIVERS = { dwca: t("For GBIF"), inaturalist: t("For iNaturalist") };
let format;

export async function openPublish(wanted) {
  format = Object.hasOwn(RECEIVERS, wanted) ? wanted : "dwca";
  const [tally, details] = await Promise.all([call(`export/${format}/tally`), call("publication")]);
  const lines = [
    t("Records in it: {count}.", { count: tally.written }),
    ...Object.entries(tally.left_out).map(([reason, count]) => t("Left out {count}: {reason}.", { count, reason: t(reason) })),
    ...(format === "dwca" ? [] : tally.remarks.map(told)), // The form below asks for what those of dwca would.
  ];
  $("receiver").textContent = RECEIVERS[format];
  $("tally").replaceChildren(...lines.map((line) => element("p", {}, line)));
  $("details").hidden = $("details").disabled = format !== "dwca";
  for (const [name, value] of Object.entries(details)) $("publish").elements[name].value = value ?? "";
}

$("publish").onsubmit = action(async () => {
  await call("publication", { method: "PATCH", json: Object.fromEntries(new FormData($("publish"))) });
  element("a", { href: `api/export/${format}`, download: "" }).click();
});
