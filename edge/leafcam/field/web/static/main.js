// Show the screen that the address names.
import { request } from "./api.js";
import { openCamera, runPreview } from "./camera.js";
import { openHistory } from "./history.js";
import { locate } from "./phone.js";
import { openPublish } from "./publish.js";
import { openRecord } from "./record.js";
import { refreshStatus } from "./status.js";
import { openTaught, openTeach } from "./teach.js";
import { $, action } from "./ui.js";

const SCREENS = {
  camera: openCamera,
  record: openRecord,
  history: openHistory,
  teach: openTeach,
  taught: openTaught,
  publish: openPublish,
  status: refreshStatus,
  unlock() {},
};

async function unlock(key) {
  await request("session", { method: "POST", headers: { Authorization: `Bearer ${encodeURIComponent(key.trim())}` } });
  location.hash = "camera";
}

async function route() {
  const address = location.hash;
  if (address.startsWith("#key=")) {
    history.replaceState(null, "", "#unlock"); // Keep the key out of the browser's history.
    display("unlock");
    return unlock(address.slice("#key=".length));
  }
  const [wanted, argument] = address.slice(1).split("/");
  const name = Object.hasOwn(SCREENS, wanted) ? wanted : "camera";
  await SCREENS[name](argument);
  if (location.hash === address) display(name);
}

function display(name) {
  for (const screen of document.querySelectorAll(".screen")) screen.hidden = screen.id !== name;
  for (const link of document.querySelectorAll("nav a")) link.ariaCurrent = link.hash === `#${name}` ? "page" : null;
  document.querySelector("main").scrollTop = 0;
}

function keepInTouch() {
  if (document.hidden || location.hash === "#unlock") return;
  locate();
  refreshStatus().catch(() => {}); // The next tap shows the error, where it matters.
}

$("unlock").onsubmit = action(() => unlock($("key").value));
window.onhashchange = action(route);
await action(route)();
runPreview();
keepInTouch();
setInterval(keepInTouch, 5000);
