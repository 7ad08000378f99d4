// Edits that two units made without knowing of each other. A tap keeps one.
import { t } from "./text.js";
import { $, action, element, labelText, placeText, timeText } from "./ui.js";

// For each field: the question, then a version's text and the change that keeps it.
const FIELDS = {
  verdict: [t("Which name is right?"), (said) => [
    said ? (labelText(said.label) || t("Another plant")) + (said.taxon ? ` (${said.taxon})` : "") : t("No name yet"),
    said?.label.length === 0 ? { another_plant: true } : { verdict: said?.label ?? null, scientific_name: said?.taxon ?? null },
  ]],
  note: [t("Which note stays? To keep both, save the note below."), (note) => [note || t("No note"), { note }]],
  time: [t("Which time is right?"), ({ time, source }) => [timeText(time, source), { time }]],
  place: [t("Which place is right?"), (place) => [place ? placeText(place) : t("No place"), { place }]],
  plot: [t("Which plot is right?"), (plot) => [plot || t("No plot"), { plot }]],
  observer: [t("Who made this record?"), (observer) => [observer || t("No observer"), { observer }]],
  deleted: [t("One unit deleted this, and another did not."), (deleted) => [deleted ? t("Delete it") : t("Keep it"), { deleted }]],
};

export function drawConflicts(conflicts, change) {
  $("conflicts").hidden = !conflicts.length;
  $("conflicts").replaceChildren(
    ...conflicts.map(({ field, versions }) => {
      if (field === "photos") return element("p", { className: "notice" }, t("Two units changed its photos. Look at all, then name it."));
      const [question, describe] = FIELDS[field];
      const choices = versions.map(({ value, unit }) => {
        const [text, json] = describe(value);
        return element("button", { onclick: action(() => change(json)) }, text, element("small", {}, unit));
      });
      return element("div", {}, element("p", { className: "notice" }, question), ...choices);
    }),
  );
}
