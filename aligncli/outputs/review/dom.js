// Helpers. A transcript only ever reaches the page as text, never as markup.

const $ = (id) => document.getElementById(id);
const data = JSON.parse($("data").textContent);
const clamp = (value, low, high) => Math.min(Math.max(value, low), high);
const plural = (count, noun) => `${count.toLocaleString()} ${noun}${count === 1 ? "" : "s"}`;
const squeeze = (text) => text.trim().split(/\s+/).join(" ");

function element(tag, text = "", className = "") {
  return Object.assign(document.createElement(tag), { textContent: text, className });
}

/** Fills a node with the given parts, between dots. Each keeps its own writing direction. */
function dotted(node, ...parts) {
  const nodes = parts.filter(Boolean).map((part) => (typeof part === "string" ? element("bdi", part) : part));
  node.replaceChildren(...nodes.flatMap((part, at) => (at ? [" · ", part] : [part])));
  return node;
}

/** Colours a node by a confidence. An alignment that was read from a TextGrid has none. */
function tinted(node, confidence) {
  node.classList.toggle("tinted", confidence !== null);
  node.style.setProperty("--sure", confidence);
  return node;
}

/** As 1:02.345, or 1:00:02 past an hour. */
function clock(seconds, digits = 0) {
  const text = new Date(Math.round(seconds * 1000)).toISOString().slice(11, digits ? 20 + digits : 19);
  return text.replace(/^00:0?|^0/, "");
}

/** Rounds down, so that a doubtful word never shows 0.50. */
const twoPlaces = (confidence) => (Math.floor(confidence * 100 + 1e-6) / 100).toFixed(2);
