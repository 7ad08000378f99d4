// The live view and the shutter.
import { call, request, send } from "./api.js";
import { report } from "./phone.js";
import { openShots, takeShot, teaching } from "./teach.js";
import { t } from "./text.js";
import { $, action, pause, show } from "./ui.js";

const MAX_PHOTO_MB = 40;
let addTo;

// The address may name a record to add a leaf to, or a name to take shots for.
export async function openCamera(purpose = "") {
  const [recordId, name] = purpose.split("teach?");
  addTo = recordId;
  $("adding").hidden = !recordId;
  await openShots(name);
  $("shutter").textContent = shutterText();
}

const shutterText = () => (teaching() ? t("Take a shot") : t("Identify"));

// The device holds the choice, since its button and its timer use it too.
export function showPlants({ plant, plants }) {
  const choice = $("given-plant");
  const options = [[t("Any plant"), ""], ...plants.map((name) => [t("Only {name}", { name }), name])];
  if (String([...choice.options].map((option) => option.value)) !== String(options.map(([, value]) => value))) {
    choice.replaceChildren(...options.map(([text, value]) => new Option(text, value)));
  }
  choice.value = plant ?? "";
  choice.className = plant ? "named" : "";
}

export async function runPreview() {
  for (;;) {
    const watching = !$("camera").hidden && !document.hidden && !$("shutter").disabled;
    await pause(watching ? await nextFrame() : 150);
  }
}

// Returns how long to wait before the next.
async function nextFrame() {
  try {
    const response = await request("preview", { patience: 8000 });
    const [left, top, right, bottom] = JSON.parse(response.headers.get("X-Box"));
    const old = $("preview").src;
    $("preview").src = URL.createObjectURL(await response.blob());
    await $("preview").decode();
    URL.revokeObjectURL(old);
    $("box").style.inset = [top, 1 - right, 1 - bottom, left].map((share) => `${100 * share}%`).join(" ");
    $("frame").hidden = false;
    show("camera-problem", null);
    return 120;
  } catch (error) {
    $("frame").hidden = true; // A frozen picture would pass for a live one.
    show("camera-problem", `${error.message} ${t("Trying again.")}`);
    return 2000;
  }
}

async function shoot(file) {
  $("shutter").textContent = t("Working…");
  try {
    await report().catch((error) => file || Promise.reject(error)); // An upload can wait for the link; a capture cannot.
    if (teaching()) return await takeShot(file, MAX_PHOTO_MB);
    const query = addTo ? `?add_to=${encodeURIComponent(addTo)}` : "";
    const record = await (file ? send(`upload${query}`, file, MAX_PHOTO_MB) : call(`capture${query}`, { method: "POST" }));
    location.hash = `record/${record.id}`;
  } finally {
    $("shutter").textContent = shutterText();
  }
}

$("shutter").onclick = action(() => shoot());
$("upload").onchange = action(async () => {
  const [file] = $("upload").files;
  if (file) await shoot(file);
});
$("given-plant").onchange = action(async () => {
  showPlants(await call("plant", { method: "PATCH", json: { name: $("given-plant").value || null } }));
});
$("stop-adding").onclick = () => (location.hash = "camera");
