// Changing many records of the list at once.
import { call } from "./api.js";
import { refresh } from "./history.js";
import { t } from "./text.js";
import { $, action, element, toast } from "./ui.js";

const AT_ONCE = 200;
const chosen = new Set();
const boxes = () => [...$("records").querySelectorAll("input")];
const ticked = () => boxes().filter((box) => box.checked).map((box) => box.value); // never what a filter has hidden

export function selectable(id, name) {
  return element("label", {}, element("input", { type: "checkbox", value: id, checked: chosen.has(id), ariaLabel: name }));
}

export function showSelection() {
  const ids = ticked();
  chosen.clear();
  for (const id of ids) chosen.add(id);
  $("selection").hidden = !ids.length;
  $("confirm-many").textContent = t("Confirm {name}", { name: ids.length });
  $("select-all").textContent = ids.length === boxes().length ? t("Select none") : t("Select all");
}

async function changeAll(json) {
  const ids = ticked();
  const changed = [];
  for (let start = 0; start < ids.length; start += AT_ONCE) {
    changed.push(...(await call("records", { method: "PATCH", json: { ids: ids.slice(start, start + AT_ONCE), ...json } })).records);
  }
  chosen.clear();
  await refresh();
  return changed;
}

async function setAll(field, question) {
  const typed = prompt(question);
  if (typed !== null) toast(t("Records changed: {count}.", { count: (await changeAll({ [field]: typed })).length }));
}

$("records").onchange = showSelection;
$("select-all").onclick = () => {
  const checked = ticked().length < boxes().length;
  for (const box of boxes()) box.checked = checked;
  showSelection();
};
$("confirm-many").onclick = action(async () => {
  const changed = await changeAll({ confirm: true });
  const left = changed.filter((record) => record.review === "unreviewed").length;
  const done = t("Records reviewed: {count}.", { count: changed.length - left });
  toast(left ? `${done} ${t("Left for you to open, as they have no name or a conflict: {count}.", { count: left })}` : done);
});
$("plot-many").onclick = action(() => setAll("plot", t("Which plot are these records from?")));
$("observer-many").onclick = action(() => setAll("observer", t("Who made these records?")));
