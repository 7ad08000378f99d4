// The list of records, which keeps its filter and its place.
import { call, request } from "./api.js";
import { withLocal } from "./names.js";
import { selectable, showSelection } from "./selection.js";
import { t } from "./text.js";
import { $, action, element, nameOf, thumbnailOf, timeText } from "./ui.js";

const scroller = document.querySelector("main");
let records = [];
let latest; // A later keystroke overtakes an earlier one.
let scrolled = 0;

export async function openHistory(_, from) {
  if (from !== "record" || !records.length) {
    scrolled = 0;
    return load();
  }
  const place = scrolled;
  return async () => {
    scroller.scrollTop = place;
    await refresh();
  };
}

// The record before or after another in the list.
export async function neighbour(id, step) {
  const index = records.findIndex((record) => record.id === id);
  if (index === records.length - 1 && step > 0 && !$("more").hidden) await load(records);
  return index < 0 ? undefined : records[index + step]?.id;
}

// Fetch all that is shown anew, and keep the rows in view where they are.
export async function refresh() {
  const inView = [...$("records").children].filter((item) => item.getBoundingClientRect().bottom > 0).slice(0, 20);
  const tops = scroller.scrollTop ? inView.map((item) => [item.id, item.getBoundingClientRect().top]) : [];
  const before = scroller.scrollTop;
  await load([], records.at(-1)?.number);
  const [id, top] = tops.find(([each]) => $(each)) ?? [];
  if (id && !$("history").hidden && scroller.scrollTop === before) scroller.scrollTop += $(id).getBoundingClientRect().top - top;
}

async function load(kept = [], downTo = Infinity) {
  const filter = { view: $("view").value, text: $("search").value, from: $("from").value, to: $("to").value };
  const found = [...kept];
  latest = filter;
  let page;
  do {
    page = await call(`records?${new URLSearchParams({ ...filter, ...(found.length && { before: found.at(-1).number }) })}`);
    if (filter !== latest) return;
    found.push(...page.records);
  } while (page.more && found.at(-1).number > downTo);
  records = found;
  $("records")[kept.length ? "append" : "replaceChildren"](...found.slice(kept.length).map(row));
  $("more").hidden = !page.more;
  $("no-records").hidden = records.length > 0;
  $("empty-bin").hidden = filter.view !== "deleted" || !records.length;
  $("dates").className = filter.from || filter.to ? "named" : "";
  showSelection();
}

function row(record) {
  const standing = record.review === "unreviewed" ? record.status === "partial" && record.health : record.review;
  const details = [timeText(record.time, record.time_source), record.plot, record.conflicts.length && t("conflict"), standing && t(standing), record.note.slice(0, 60)];
  const name = withLocal(nameOf(record)) || t("Not sure");
  const text = element("span", {}, element("b", {}, name), element("small", {}, details.filter(Boolean).join(" · ")));
  const picture = element("img", { loading: "lazy", src: thumbnailOf(record), alt: "" });
  return element("li", { id: `row-${record.id}` }, element("a", { href: `#record/${record.id}` }, picture, text), selectable(record.id, name));
}

scroller.addEventListener("scroll", () => $("history").hidden || (scrolled = scroller.scrollTop));
$("search").oninput = $("view").onchange = $("from").onchange = $("to").onchange = action(() => load());
$("more").onclick = action(() => load(records));
$("empty-bin").onclick = action(async () => {
  if (!confirm(t("Erase every record in the bin, with its photos? This cannot be undone."))) return;
  await request("bin", { method: "DELETE" });
  await load();
});
