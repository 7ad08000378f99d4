// The live view and the shutter.
import { call, request, send } from "./api.js";
import { report } from "./phone.js";
import { $, action, pause, show } from "./ui.js";

const MAX_PHOTO_MB = 40;
let addTo;

export function openCamera(recordId) {
  addTo = recordId;
  $("adding").hidden = !recordId;
}

// The device holds the choice, since its button and its timer use it too.
export function showPlants({ plant, plants }) {
  const choice = $("given-plant");
  const options = [["Any plant", ""], ...plants.map((name) => [`Only ${name}`, name])];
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
    const response = await request("preview");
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
    show("camera-problem", `${error.message} Trying again.`);
    return 2000;
  }
}

async function identify(ask) {
  $("shutter").textContent = "Working…";
  try {
    await report();
    const record = await ask(addTo ? `?add_to=${encodeURIComponent(addTo)}` : "");
    location.hash = `record/${record.id}`;
  } finally {
    $("shutter").textContent = "Identify";
  }
}

$("shutter").onclick = action(() => identify((query) => call(`capture${query}`, { method: "POST" })));
$("upload").onchange = action(async () => {
  const [file] = $("upload").files;
  if (file) await identify((query) => send(`upload${query}`, file, MAX_PHOTO_MB));
});
$("given-plant").onchange = action(async () => {
  showPlants(await call("plant", { method: "PATCH", json: { name: $("given-plant").value || null } }));
});
$("stop-adding").onclick = () => (location.hash = "camera");
