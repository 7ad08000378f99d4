// The list of records.
import { call, request } from "./api.js";
import { $, action, element, labelText, nameOf, timeText } from "./ui.js";

let oldest;
let latestQuery;

export async function openHistory() {
  await load(false);
}

async function load(older) {
  const query = new URLSearchParams({ view: $("view").value, text: $("search").value, ...(older && { before: oldest }) });
  latestQuery = query;
  const { records, more } = await call(`records?${query}`);
  if (query !== latestQuery) return; // A later keystroke has overtaken this one.
  $("records")[older ? "append" : "replaceChildren"](...records.map(row));
  oldest = records.at(-1)?.number;
  $("more").hidden = !more;
  $("no-records").hidden = $("records").hasChildNodes();
  $("empty-bin").hidden = $("view").value !== "deleted" || !$("no-records").hidden;
}

function row(record) {
  const details = [timeText(record.time, record.time_source), record.conflicts.length && "conflict", record.review === "unreviewed" ? record.status === "partial" && record.health : record.review, record.note.slice(0, 60)];
  const name = element("b", {}, labelText(nameOf(record)) || "Not sure");
  const text = element("span", {}, name, element("small", {}, details.filter(Boolean).join(" · ")));
  const picture = element("img", { src: `api/records/${record.id}/thumbnail`, alt: "", loading: "lazy" });
  return element("li", {}, element("a", { href: `#record/${record.id}` }, picture, text));
}

$("search").oninput = $("view").onchange = action(openHistory);
$("more").onclick = action(() => load(true));
$("empty-bin").onclick = action(async () => {
  if (!confirm("Erase every record in the bin, with its photos? This cannot be undone.")) return;
  await request("bin", { method: "DELETE" });
  await openHistory();
});
