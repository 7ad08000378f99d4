// The device's health, its model and its power.
import { call, send } from "./api.js";
import { showPlants } from "./camera.js";
import { report } from "./phone.js";
import { $, action, element, placeText, timeText, toast } from "./ui.js";

const MAX_BUNDLE_MB = 200;
const HOT_CELSIUS = 80; // where a Pi starts to slow down

export async function refreshStatus() {
  const status = await report();
  const { unit, camera, gps, place, clock, disk, temperature, model } = status;
  showPlants(status);
  const space = disk.free_mb < 1000 ? `${disk.free_mb} MB` : `${(disk.free_mb / 1000).toFixed(1)} GB`;
  const readings = [
    ["Unit", unit, false],
    ["Camera", camera.problem ?? camera.driver, camera.problem],
    ["GPS", gps, false],
    ["Place", place ? placeText(place) : "None. Allow this page to use the phone's location.", !place],
    ["Clock", `${timeText(clock.time, clock.source)} (${clock.source})`, clock.source === "untrusted"],
    ["Free space", disk.full ? `${space}: too little to capture` : space, disk.full],
    ["Temperature", temperature === null ? "no sensor" : `${temperature.toFixed(0)} °C`, temperature >= HOT_CELSIUS],
    ["Model", `${model.id}, ${model.labels} labels`, false],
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
  toast(`Model ${model.id} is in use.`);
  await refreshStatus();
}

$("bundle").onchange = action(async () => {
  const [file] = $("bundle").files;
  if (!file) return;
  toast("Uploading and testing the model…");
  await changedModel(await send("model", file, MAX_BUNDLE_MB));
});
$("roll-back").onclick = action(async () => changedModel(await call("model/roll-back", { method: "POST" })));
$("rename").onclick = action(async () => {
  const name = prompt("What does your team call this unit?");
  if (name) await call("unit", { method: "PATCH", json: { name } });
  await refreshStatus();
});
$("shut-down").onclick = action(async () => {
  if (!confirm("Shut the device down?")) return;
  const { message } = await call("shut-down", { method: "POST" });
  location.hash = "status";
  $("status").replaceChildren(element("h1", {}, message));
});
