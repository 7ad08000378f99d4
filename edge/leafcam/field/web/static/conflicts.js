// Edits that two units made without knowing of each other. A tap keeps one.
import { $, action, element, labelText, placeText, timeText } from "./ui.js";

// For each field: the question, then a version's text and the change that keeps it.
const FIELDS = {
  verdict: ["Which name is right?", (said) => [
    said ? (labelText(said.label) || "Another plant") + (said.taxon ? ` (${said.taxon})` : "") : "No name yet",
    said?.label.length === 0 ? { another_plant: true } : { verdict: said?.label ?? null, scientific_name: said?.taxon ?? null },
  ]],
  note: ["Which note stays? To keep both, save the note below.", (note) => [note || "No note", { note }]],
  time: ["Which time is right?", ({ time, source }) => [timeText(time, source), { time }]],
  place: ["Which place is right?", (place) => [place ? placeText(place) : "No place", { place }]],
  deleted: ["One unit deleted this, and another did not.", (deleted) => [deleted ? "Delete it" : "Keep it", { deleted }]],
};

export function drawConflicts(conflicts, change) {
  $("conflicts").hidden = !conflicts.length;
  $("conflicts").replaceChildren(
    ...conflicts.map(({ field, versions }) => {
      if (field === "photos") return element("p", { className: "notice" }, "Two units added leaves. Look at all, then name it.");
      const [question, describe] = FIELDS[field];
      const choices = versions.map(({ value, unit }) => {
        const [text, json] = describe(value);
        return element("button", { onclick: action(() => change(json)) }, text, element("small", {}, unit));
      });
      return element("div", {}, element("p", { className: "notice" }, question), ...choices);
    }),
  );
}
