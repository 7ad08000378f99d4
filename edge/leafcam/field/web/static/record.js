// One record: the answer, and what a person says of it.
import { call } from "./api.js";
import { changedCircumstances, showCircumstances } from "./circumstances.js";
import { drawConflicts } from "./conflicts.js";
import { neighbour } from "./history.js";
import { localText } from "./names.js";
import { showPhotos } from "./photos.js";
import { t } from "./text.js";
import { $, action, element, labelText, nameOf, percent, placeText, show, timeText, toast } from "./ui.js";

const STANDINGS = { identified: t("Identified"), partial: t("Plant only"), unknown: t("No name given") };
const REVIEWS = { confirmed: t("Confirmed by you"), corrected: t("Corrected by you") };
let record;
let labels = [];
let inList = false;

export async function openRecord(id, from) {
  record = await call(`records/${encodeURIComponent(id)}`);
  inList = from === "history" || (from === "record" && inList);
  for (const [button, step] of [["previous", -1], ["next", 1]]) {
    const other = inList && (await neighbour(id, step));
    $(button).disabled = !other;
    $(button).onclick = () => location.replace(`#record/${other}`); // so that Back leads to the list
  }
  $("stepping").hidden = $("previous").disabled && $("next").disabled;
  $("note").value = record.note;
  $("correction").hidden = true;
  $("when-where").open = false;
  drawWithPhotos(record);
}

const patch = (id, json) => call(`records/${id}`, { method: "PATCH", json });
const reviewed = () => record.review !== "unreviewed";
// Confirming must never put a person's name to more than the page showed as the answer.
const toConfirm = () => (record.label.length ? record.label : record.best);
const sure = (what, share) => t("{what}, {share} sure", { what, share: percent(share) });

function drawWithPhotos(changed) {
  if (changed.id !== record.id) return;
  record = changed;
  showPhotos(record, drawWithPhotos);
  draw();
}

function standing() {
  const how = record.taught_from ? t("Taught from {count} photos", { count: record.taught_from }) : STANDINGS[record.status];
  const sureness = record.status === "partial" ? record.plant_confidence : record.confidence;
  return (record.label.length ? sure(how, sureness) : how) + (record.given_plant ? ` · ${t("you said {name}", { name: record.given_plant })}` : "");
}

function whyNoPlace() {
  if (record.uploaded) return t("No place: the photo has no GPS tags. Phones remove them when a photo is picked from the gallery or sent in a chat. Pick it under Files, or set the place below.");
  return record.uploaded === null ? t("No place") : t("No place: neither a GPS receiver nor the phone gave one. Allow this page to use the phone's location, or set the place below.");
}

function draw() {
  const [plant, kind] = nameOf(record);
  const open = !reviewed() && record.rule === "kind-unsure";
  const health = open && record.health && sure(t(record.health), record.health_confidence);
  $("verdict").className = reviewed() ? "" : record.status;
  $("standing").textContent = REVIEWS[record.review] ?? standing();
  $("plant").textContent = plant ?? t("Not sure");
  $("kind").textContent = [kind, health, record.scientific_name !== kind && record.scientific_name].filter(Boolean).join(" · ");
  show("local-name", localText(nameOf(record)));
  $("reason").textContent = reviewed() || record.status === "identified" ? "" : t(record.reason);
  const likely = record.shortlist.map(({ label }) => label[1]).join(` ${t("or")} `);
  show("shortlist", open && likely && t("Probably {names}.", { names: likely }));
  const guesses = record.best.length ? [{ label: record.best, confidence: record.confidence }, ...record.alternatives] : [];
  $("guesses").replaceChildren(
    ...guesses.map(({ label, confidence }) => element("li", {}, element("b", {}, percent(confidence)), labelText(label))),
  );
  $("confirm").textContent = reviewed() ? t("Take back") : t("Confirm {name}", { name: toConfirm().at(-1) });
  $("confirm").hidden = !reviewed() && !record.best.length;
  $("confirm").className = record.label.length && !reviewed() ? "main" : "";
  $("delete").textContent = record.deleted ? t("Restore") : t("Delete");
  const model = record.model && t("model {id}", { id: record.model });
  const facts = [timeText(record.time, record.time_source), record.plot, record.observer, record.unit, model];
  $("facts").textContent = [...facts, record.place ? placeText(record.place) : whyNoPlace()].filter(Boolean).join(" · ");
  showCircumstances(record);
  drawConflicts(record.conflicts, change);
}

async function change(json) {
  const changed = await patch(record.id, json);
  if (changed.id !== record.id) return; // The page has moved on to another record.
  record = changed;
  // What was typed while this was on its way stays.
  if ("note" in json && document.activeElement !== $("note")) $("note").value = record.note;
  draw();
}

function suggest(list, names) {
  $(list).replaceChildren(...[...new Set(names)].filter(Boolean).map((value) => element("option", { value })));
}

function suggestKinds() {
  suggest("kinds", labels.filter(([plant]) => plant === $("new-plant").value).map(([, kind]) => kind));
}

async function correct(json) {
  await change(json);
  $("correction").hidden = true;
  $("verdict").scrollIntoView({ block: "end" });
}

async function saveNote() {
  await change({ note: $("note").value });
  toast(t("Note saved."));
}

$("confirm").onclick = action(() => change({ verdict: reviewed() ? null : toConfirm() }));
$("correct").onclick = action(async () => {
  labels = await call("labels");
  [$("new-plant").value, $("new-kind").value] = [...(record.verdict ?? record.best), "", ""];
  $("new-taxon").value = record.scientific_name ?? "";
  suggest("plants", labels.map(([plant]) => plant));
  suggestKinds();
  $("correction").hidden = false;
  $("correction").scrollIntoView({ block: "end" });
});
$("new-plant").oninput = () => {
  $("new-kind").value = $("new-taxon").value = ""; // The old plant's would be wrong for the new one.
  suggestKinds();
};
$("correction").onsubmit = action(() => {
  const taxon = $("new-taxon").value.trim();
  const said = taxon || record.scientific_name ? { scientific_name: taxon || null } : {};
  return correct({ verdict: [$("new-plant").value, $("new-kind").value], ...said });
});
$("another-plant").onclick = action(() => correct({ another_plant: true }));
$("circumstances").onsubmit = action(async () => {
  await change(changedCircumstances());
  $("when-where").open = false;
});
$("teach-this").onclick = () => (location.hash = `teach/${record.id}`);
$("add-leaf").onclick = () => (location.hash = `camera/${record.id}`);
$("note").onchange = action(saveNote);
$("save-note").onclick = action(saveNote);
$("delete").onclick = action(async () => {
  const { id, deleted } = record;
  await change({ deleted: !deleted });
  if (deleted) return;
  location.hash = "history";
  toast(t("Moved to the bin."), async () => {
    await patch(id, { deleted: false });
    location.hash = `record/${id}`;
  });
});
