// The device's health, its model and its power.
import { Unreachable, call, send } from "./api.js";
import { showPlants } from "./camera.js";
import { showPosition } from "./map.js";
import { loadNames } from "./names.js";
import { report } from "./phone.js";
import { showSurvey } from "./survey.js";
import { language, t } from "./text.js";
import { $, action, element, placeText, show, timeText, toast } from "./ui.js";

const MAX_BUNDLE_MB = 200;
const HOT_CELSIUS = 80; // where a Pi starts to slow down
let heardAt;

export async function refreshStatus() {
  try {
    draw(await report());
    heardAt = Date.now();
    showAge(null);
  } catch (error) {
    if (!(error instanceof Unreachable) || !heardAt) throw error;
    const seconds = Math.round((Date.now() - heardAt) / 1000);
    const age = new Intl.RelativeTimeFormat(language).format(...(seconds < 120 ? [-seconds, "second"] : [-Math.round(seconds / 60), "minute"]));
    showAge(t("The device is gone: it is off, or out of range. These figures are from {age}.", { age }));
    showPosition(null);
  }
}

function showAge(text) {
  show("gone", text);
  $("readings").className = text ? "old" : "";
}

function draw(status) {
  const { unit, camera, pin_problems, gps, place, clock, disk, temperature, model } = status;
  showPlants(status);
  showSurvey(status);
  showPosition(place);
  const space = disk.free_mb < 1000 ? `${disk.free_mb} MB` : `${(disk.free_mb / 1000).toFixed(1)} GB`;
  const readings = [
    [t("Unit"), unit, false],
    [t("Camera"), camera.problem ?? camera.driver, camera.problem],
    ...pin_problems.map((problem) => [t("Button"), problem, true]),
    ["GPS", t(gps), gps.startsWith("data arrives")],
    [t("Place"), place ? placeText(place) : t("None. Allow this page to use the phone's location."), !place],
    [t("Clock"), `${timeText(clock.time, clock.source)} (${t(clock.source)})`, clock.source === "untrusted"],
    [t("Free space"), disk.full ? t("{space}: too little to capture", { space }) : space, disk.full],
    [t("Temperature"), temperature === null ? t("no sensor") : `${temperature.toFixed(0)} °C`, temperature >= HOT_CELSIUS],
    [t("Model"), t("{id}, {count} labels", { id: model.id, count: model.labels }), false],
  ];
  $("readings").replaceChildren(
    ...readings.flatMap(([name, text, problem]) => [
      element("dt", {}, name),
      element("dd", { className: problem ? "problem" : "" }, text),
    ]),
  );
  $("roll-back").hidden = !model.can_roll_back;
}

async function changedModel({ model }) {
  toast(t("Model {id} is in use.", model));
  await loadNames();
  await refreshStatus();
}

$("bundle").onchange = action(async () => {
  const [file] = $("bundle").files;
  if (!file) return;
  toast(t("Uploading and testing the model…"));
  await changedModel(await send("model", file, MAX_BUNDLE_MB, { patience: 120000 }));
});
$("roll-back").onclick = action(async () => changedModel(await call("model/roll-back", { method: "POST", once: true, patience: 120000 })));
$("rename").onclick = action(async () => {
  const name = prompt(t("What does your team call this unit?"));
  if (name) await call("unit", { method: "PATCH", json: { name } });
  await refreshStatus();
});
$("shut-down").onclick = action(async () => {
  if (!confirm(t("Shut the device down?"))) return;
  const { message } = await call("shut-down", { method: "POST", once: true });
  location.hash = "status";
  show("farewell", t(message));
  $("running").hidden = true;
});
