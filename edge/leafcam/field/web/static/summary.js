// How much of which disease is in which plot.
import { call } from "./api.js";
import { localName, withLocal } from "./names.js";
import { t } from "./text.js";
import { $, element } from "./ui.js";

const AT_ONCE = 50;
const whole = (share) => Math.round(100 * share);
let groups = [];

export async function openSummary() {
  groups = (await call("summary")).sort((one, other) => other.day.localeCompare(one.day) || one.plot.localeCompare(other.plot) || !one.plant - !other.plant);
  const chosen = $("which-plot").value;
  const plots = [...new Set(groups.map(({ plot }) => plot))].filter(Boolean).sort();
  $("which-plot").replaceChildren(new Option(t("All plots"), ""), ...plots.map((plot) => new Option(plot, plot, false, plot === chosen)));
  draw(0);
}

function draw(from) {
  const wanted = groups.filter(({ plot }) => [plot, ""].includes($("which-plot").value));
  $("groups")[from ? "append" : "replaceChildren"](...wanted.slice(from, from + AT_ONCE).map(card));
  $("more-groups").hidden = wanted.length <= from + AT_ONCE;
  $("no-groups").hidden = wanted.length > 0;
}

function card({ plot, plant, day, records, healthy, not_healthy, unsure, reviewed, kinds, incidence }) {
  const kindText = (kind) => kind + (localName([plant, kind]) && ` (${localName([plant, kind])})`);
  const counts = [
    [t("Records"), records],
    ...(incidence ? [[t("healthy"), healthy], [t("not healthy"), not_healthy]] : []),
    ...Object.entries(kinds).sort(([, one], [, other]) => other - one).map(([kind, count]) => [kindText(kind), count, "kind"]),
    [t("Not sure"), unsure],
    [t("Reviewed"), reviewed],
  ];
  const [share, low, high] = (incidence ?? []).map(whole);
  return element(
    "li",
    {},
    element("h2", {}, plant ? withLocal([plant]) : t("No name given")),
    element("p", {}, `${plot || t("No plot")} · ${day || t("time not trusted")}`),
    incidence ? element("p", { className: "incidence" }, t("{share}% not healthy (likely {low} to {high}%)", { share, low, high })) : "",
    element("dl", {}, ...counts.flatMap(([name, count, className = ""]) => [element("dt", { className }, name), element("dd", {}, String(count))])),
  );
}

$("which-plot").onchange = () => draw(0);
$("more-groups").onclick = () => draw($("groups").children.length);
$("no-places").onchange = () => ($("report").search = $("no-places").checked ? "no_places" : "");
