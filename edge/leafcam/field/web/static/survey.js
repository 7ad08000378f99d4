// Who is walking which plot. The device holds both, since its button and its timer use them too.
import { call } from "./api.js";
import { t } from "./text.js";
import { $, action } from "./ui.js";

export function showSurvey({ observer, plot }) {
  $("where-who").textContent = [plot, observer].filter(Boolean).join(" · ") || t("Set plot");
}

export async function openSurvey() {
  const { observer, plot } = await call("survey");
  [$("survey-observer").value, $("survey-plot").value] = [observer, plot];
}

$("survey").onsubmit = action(async () => {
  showSurvey(await call("survey", { method: "PATCH", json: Object.fromEntries(new FormData($("survey"))) }));
  if (location.hash === "#survey") location.hash = "camera";
});
