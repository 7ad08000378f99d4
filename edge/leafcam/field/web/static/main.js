// Show the screen that the address names. Opening one may return what is to be done once it shows.
import { request } from "./api.js";
import { openCamera, runPreview } from "./camera.js";
import { openHistory } from "./history.js";
import { openMap } from "./map.js";
import { loadNames } from "./names.js";
import { locate } from "./phone.js";
import { openPublish } from "./publish.js";
import { openRecord } from "./record.js";
import { refreshStatus } from "./status.js";
import { openSummary } from "./summary.js";
import { openSurvey } from "./survey.js";
import { openTaught, openTeach } from "./teach.js";
import { chooseLanguage, language, languages, t } from "./text.js";
import { $, action, show } from "./ui.js";

const SCREENS = {
  camera: openCamera,
  record: openRecord,
  history: openHistory,
  summary: openSummary,
  map: openMap,
  survey: openSurvey,
  teach: openTeach,
  taught: openTaught,
  publish: openPublish,
  status: refreshStatus,
  unlock() {},
};
let shown;
let namesLoaded;

async function unlock(key) {
  await request("session", { method: "POST", once: true, headers: { Authorization: `Bearer ${encodeURIComponent(key.trim())}` } });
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
  if (name !== "unlock") namesLoaded ||= await loadNames().then(() => true, () => false);
  const whenShown = await SCREENS[name](argument, shown);
  if (location.hash !== address) return;
  display(name);
  await whenShown?.();
}

function display(name) {
  shown = name;
  for (const screen of document.querySelectorAll(".screen")) screen.hidden = screen.id !== name;
  for (const link of document.querySelectorAll("nav a")) link.ariaCurrent = link.hash === `#${name}` ? "page" : null;
  document.querySelector("main").scrollTop = 0;
}

function keepInTouch() {
  if (document.hidden || location.hash === "#unlock") return;
  locate();
  refreshStatus().catch(() => {}); // The next tap shows the error, where it matters.
}

$("language").replaceChildren(...Object.entries(languages).map(([tag, name]) => new Option(name, tag, false, tag === language)));
$("language").onchange = () => chooseLanguage($("language").value);
show("translation", language === "en" ? null : t("This translation has not been reviewed."));
$("unlock").onsubmit = action(() => unlock($("key").value));
window.onhashchange = action(route);
await action(route)();
runPreview();
keepInTouch();
setInterval(keepInTouch, 5000);
