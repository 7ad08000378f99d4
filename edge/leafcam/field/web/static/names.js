// What the labels are called locally.
import { call } from "./api.js";
import { language } from "./text.js";
import { labelText } from "./ui.js";

const wishes = [language, ...navigator.languages.map((tag) => tag.split("-")[0])];
let names = new Map();

export async function loadNames() {
  names = new Map((await call("names")).map((each) => [JSON.stringify(each.label), Object.entries(each.names)]));
}

// In the user's language if there is such a name, and otherwise in every language that has one.
export function localName(label) {
  const known = names.get(JSON.stringify(label)) ?? [];
  const wished = wishes.map((wish) => known.find(([code]) => code === wish)).find(Boolean);
  return (wished ? [wished] : known).map(([, name]) => name).join(", ");
}

export const localText = (label) => label.map((_, depth) => localName(label.slice(0, depth + 1))).filter(Boolean).join(" / ");
export const withLocal = (label) => labelText(label) + (localText(label) && ` (${localText(label)})`);
