// Making elements. Text always goes in as text.

export function element(tag, properties = {}, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

export function button(text, onclick, properties = {}) {
  return element("button", { type: "button", onclick, ...properties }, text);
}

export const capitalise = (text) => text[0].toUpperCase() + text.slice(1);
export const count = (n, noun) => `${n} ${noun}${n === 1 ? "" : "s"}`;
