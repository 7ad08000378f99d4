// Teaching a name: choosing it, taking its shots on the camera's screen, and the list of what was taught.
import { call, send } from "./api.js";
import { t, told } from "./text.js";
import { $, action, element, labelText, toast } from "./ui.js";

let trial; // of the name whose shots are being taken
let firstRecord;

const query = ([plant, kind = ""]) => new URLSearchParams({ plant, kind });
const shoot = (label) => (location.hash = `camera/teach?${query(label)}`);
const thumbnail = (id, className = "") =>
  element("a", { href: `#record/${id}`, className }, element("img", { src: `api/records/${id}/thumbnail`, alt: t("A shot"), loading: "lazy" }));

export const teaching = () => Boolean(trial);

export async function openTeach(recordId) {
  const [labels, record] = await Promise.all([call("labels"), recordId && call(`records/${encodeURIComponent(recordId)}`)]);
  firstRecord = recordId;
  $("plants").replaceChildren(...[...new Set(labels.map(([plant]) => plant))].map((value) => element("option", { value })));
  [$("teach-plant").value, $("teach-kind").value] = [...(record?.verdict ?? []), "", ""];
}

export async function openShots(parameters) {
  showTrial(parameters && (await call(`taught/trial?${parameters}`)));
}

export async function takeShot(file, maxMegabytes) {
  const name = query(trial.label);
  showTrial(await (file ? send(`taught/upload?${name}`, file, maxMegabytes) : call(`taught/capture?${name}`, { method: "POST" })));
}

function showTrial(latest) {
  trial = latest;
  $("teaching").hidden = !trial;
  if (!trial) return;
  const { label, shots, usable, needed, finding, distinct } = trial;
  const count = t("{name}: {usable} of {needed} shots.", { name: labelText(label), usable, needed });
  $("progress").textContent = finding ? told(finding) : `${count} ${usable ? t("Now a different leaf, filling the frame.") : t("Now one leaf, filling the frame.")}`;
  $("shots").replaceChildren(...[...shots].reverse().map(({ record, odd, turned_down }) => thumbnail(record, (finding && odd) || turned_down ? "odd" : "")));
  $("keep").hidden = !finding;
  $("keep").textContent = distinct ? t("Keep it") : t("Keep it anyway");
  $("keep").className = distinct ? "main" : "";
}

export async function openTaught(answer) {
  const { taught, in_bundle } = typeof answer === "object" ? answer : await call("taught");
  const fromBundle = ({ label, photos }) => element("li", {}, element("b", {}, labelText(label)), t("{photos} photos, taught in the bundle.", { photos }));
  $("taught-names").replaceChildren(...taught.map(entry), ...in_bundle.map(fromBundle));
  $("none-taught").hidden = $("taught-names").hasChildNodes();
}

function entry({ label, photos, records, gives_way }) {
  const button = (text, work, className = "") => element("button", { onclick: action(work), className }, text);
  const rename = async () => {
    const typed = prompt(t("The new name. For a kind, write plant / kind."), labelText(label));
    if (typed) await openTaught(await call("taught", { method: "PATCH", json: { label, new_label: typed.split(" / ") } }));
  };
  const forget = async () => {
    await openTaught(await call("taught", { method: "DELETE", json: { label } }));
    toast(t("Forgotten. Its records stay."), async () => openTaught(await call("taught", { method: "PUT", json: { label, anyway: true } })));
  };
  return element(
    "li",
    {},
    element("b", {}, labelText(label)),
    gives_way ? t("Not in use, since the model now knows this plant.") : t("Photos: {photos}.", { photos }),
    element("div", { className: "thumbnails" }, ...records.map((id) => thumbnail(id))),
    element("div", { className: "pair" }, button(t("Add"), () => shoot(label)), button(t("Rename"), rename), button(t("Forget"), forget, "danger")),
  );
}

$("teach").onsubmit = action(async () => {
  const verdict = [$("teach-plant").value, $("teach-kind").value];
  if (firstRecord) await call(`records/${encodeURIComponent(firstRecord)}`, { method: "PATCH", json: { verdict } });
  shoot(verdict);
});
$("keep").onclick = action(async () => {
  await call("taught", { method: "PUT", json: { label: trial.label, anyway: !trial.distinct } });
  toast(t("{name} is taught.", { name: labelText(trial.label) }));
  location.hash = "camera";
});
