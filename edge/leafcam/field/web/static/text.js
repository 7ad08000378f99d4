// The page's language. A catalogue maps each English text to its translation; {name} stands for a value.

const fetched = async (path) => (await fetch(path)).json();
export const languages = await fetched("languages");
const wishes = [localStorage.getItem("language"), ...navigator.languages.flatMap((tag) => [tag, tag.split("-")[0]])];
export const language = wishes.find((tag) => Object.hasOwn(languages, tag)) ?? "en";
const catalogue = new Map(Object.entries(await fetched(`static/text/${language}.json`)));

export function t(english, values = {}) {
  return (catalogue.get(english) ?? english).replace(/\{(\w+)\}/g, (mark, name) => values[name] ?? mark);
}

const escaped = (text) => text.replace(/[.*+?^$()|[\]\\]/g, "\\$&");
const patterns = [...catalogue.keys()]
  .filter((english) => english.includes("{") && english.endsWith("."))
  .map((english) => [new RegExp(`^${escaped(english).replace(/\{(\w+)\}/g, "(?<$1>.+)")}$`), english]);

// The device speaks English, with the values already filled in.
export function told(message) {
  if (catalogue.has(message)) return catalogue.get(message);
  const [pattern, english] = patterns.find(([each]) => each.test(message)) ?? [];
  if (!pattern) return message;
  const values = message.match(pattern).groups;
  return t(english, { ...values, reason: t(`${values.reason}.`) });
}

export function chooseLanguage(tag) {
  localStorage.setItem("language", tag);
  location.reload();
}

// This runs before any user's text is on the page.
const texts = document.createTreeWalker(document.body, NodeFilter.SHOW_TEXT);
while (texts.nextNode()) texts.currentNode.data = texts.currentNode.data.replace(/\S(.*\S)?/, (english) => t(english));
for (const name of ["aria-label", "alt", "placeholder"]) {
  for (const node of document.querySelectorAll(`[${name}]`)) node.setAttribute(name, t(node.getAttribute(name)));
}
document.documentElement.lang = language;
document.documentElement.dir = t("ltr");
