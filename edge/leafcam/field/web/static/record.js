// One record: the answer, and what a person says of it.
import { call, request } from "./api.js";
import { changedCircumstances, showCircumstances } from "./circumstances.js";
import { drawConflicts } from "./conflicts.js";
import { $, action, element, labelText, nameOf, percent, placeText, show, timeText, toast } from "./ui.js";

const STANDINGS = { identified: "Identified", partial: "Plant only", unknown: "No name given" };
const REVIEWS = { confirmed: "Confirmed by you", corrected: "Corrected by you" };
let record;
let labels = [];

export async function openRecord(id) {
  record = await call(`records/${encodeURIComponent(id)}`);
  $("note").value = record.note;
  $("correction").hidden = true;
  $("when-where").open = false;
  drawPhotos(record.photos.map((_, index) => photoPath(index, "screen")).map((path) => `api/${path}`), false);
  draw();
}

const photoPath = (index, form) => `records/${record.id}/photos/${index}/${form}`;
const patch = (id, json) => call(`records/${id}`, { method: "PATCH", json });
const reviewed = () => record.review !== "unreviewed";
// Confirming must never put a person's name to more than the page showed as the answer.
const toConfirm = () => (record.label.length ? record.label : record.best);

function draw() {
  const [plant, kind] = nameOf(record);
  const open = !reviewed() && record.rule === "kind-unsure";
  const health = open && record.health && `${record.health}, ${percent(record.health_confidence)} sure`;
  const sureness = record.status === "partial" ? record.plant_confidence : record.confidence;
  const standing = (record.taught_from ? `Taught from ${record.taught_from} photos` : STANDINGS[record.status]) + (plant ? `, ${percent(sureness)} sure` : "") + (record.given_plant ? ` · you said ${record.given_plant}` : "");
  $("verdict").className = reviewed() ? "" : record.status;
  $("standing").textContent = REVIEWS[record.review] ?? standing;
  $("plant").textContent = plant ?? "Not sure";
  $("kind").textContent = [kind, health, record.scientific_name !== kind && record.scientific_name].filter(Boolean).join(" · ");
  $("reason").textContent = reviewed() || record.status === "identified" ? "" : record.reason;
  show("shortlist", open && record.shortlist.length ? `Probably ${record.shortlist.map(({ label }) => label[1]).join(" or ")}.` : null);
  const guesses = record.best.length ? [{ label: record.best, confidence: record.confidence }, ...record.alternatives] : [];
  $("guesses").replaceChildren(
    ...guesses.map(({ label, confidence }) => element("li", {}, element("b", {}, percent(confidence)), labelText(label))),
  );
  $("confirm").textContent = reviewed() ? "Take back" : `Confirm ${toConfirm().at(-1)}`;
  $("confirm").hidden = !reviewed() && !record.best.length;
  $("confirm").className = record.label.length && !reviewed() ? "main" : "";
  $("delete").textContent = record.deleted ? "Restore" : "Delete";
  const place = record.place ? placeText(record.place) : "No place";
  const facts = [timeText(record.time, record.time_source), place, record.unit, record.model && `model ${record.model}`];
  $("facts").textContent = facts.filter(Boolean).join(" · ");
  showCircumstances(record);
  drawConflicts(record.conflicts, change);
}

function drawPhotos(sources, heat) {
  for (const image of $("photos").querySelectorAll("img")) URL.revokeObjectURL(image.src);
  const alt = heat ? "Heat map" : "The photo";
  $("photos").replaceChildren(
    ...sources.map((src, index) => element("a", { href: `api/${photoPath(index, "original")}` }, element("img", { src, alt }))),
  );
  $("why").ariaPressed = String(heat);
}

async function change(json) {
  const changed = await patch(record.id, json);
  if (changed.id !== record.id) return; // The page has moved on to another record.
  record = changed;
  if ("note" in json) $("note").value = record.note;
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
  toast("Note saved.");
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
$("why").onclick = action(async () => {
  const heat = $("why").ariaPressed !== "true";
  const fetched = async (_, index) => (await request(photoPath(index, heat ? "heat" : "screen"))).blob();
  drawPhotos((await Promise.all(record.photos.map(fetched))).map((blob) => URL.createObjectURL(blob)), heat);
});
$("note").onchange = action(saveNote);
$("save-note").onclick = action(saveNote);
$("delete").onclick = action(async () => {
  const { id, deleted } = record;
  await change({ deleted: !deleted });
  if (deleted) return;
  location.hash = "history";
  toast("Moved to the bin.", async () => {
    await patch(id, { deleted: false });
    location.hash = `record/${id}`;
  });
});
