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
$("stop-adding").onclick = () => (location.hash = "camera");
