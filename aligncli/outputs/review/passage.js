// Loads, shows and plays one passage. A transcript only ever reaches the page as textContent.

const $ = (id) => document.getElementById(id);
const data = JSON.parse($("data").textContent);
const view = { passage: null, word: -1, pixelsPerSecond: 340, speaker: null, sound: null };

function element(tag, text = "", className = "") {
  return Object.assign(document.createElement(tag), { textContent: text, className });
}

/** An interval of a tier, whose label shrinks to fit. */
function cell(label, className = "") {
  const node = element("div", "", className);
  node.append(element("span", label));
  node.style.setProperty("--letters", label.length);
  return node;
}

function tinted(node, confidence) {
  node.classList.add("tinted");
  node.style.setProperty("--sure", Math.max(confidence, 0));
  return node;
}

function clock(seconds, digits = 0) {
  const text = new Date(Math.round(seconds * 1000)).toISOString().slice(11, digits ? 20 + digits : 19);
  return text.replace(/^00:0?|^0/, "");
}

const twoPlaces = (confidence) => (Math.floor(confidence * 100 + 1e-6) / 100).toFixed(2);

async function load(file) {
  const script = Object.assign(element("script"), { src: file });
  await new Promise((resolve, reject) => {
    script.onload = resolve;
    script.onerror = () => reject(new Error(`${file} is missing: keep it beside this page.`));
    document.head.append(script);
  }).finally(() => script.remove());
  const passage = script.passage;
  const bytes = (base64) => Uint8Array.from(atob(base64), (letter) => letter.charCodeAt(0));
  passage.audio = await new OfflineAudioContext(1, 1, passage.rate).decodeAudioData(bytes(passage.audio).buffer);
  if (passage.attention) {
    const stream = new Blob([bytes(passage.attention)]).stream().pipeThrough(new DecompressionStream("deflate"));
    passage.attention = new Uint8Array(await new Response(stream).arrayBuffer());
  }
  return passage;
}

function place(node, start, end) {
  const { passage } = view;
  const percent = (time) => 100 * Math.min(Math.max((time - passage.start) / (passage.end - passage.start), 0), 1);
  node.style.left = `${percent(start)}%`;
  if (end !== undefined) node.style.width = `${percent(end) - percent(start)}%`;
  return node;
}

/** With no passage, shows the message in its place. */
function show(passage, message = "") {
  silence();
  Object.assign(view, { passage, word: -1 });
  $("scroller").hidden = $("controls").hidden = !passage;
  $("selection").hidden = true;
  $("transcript").textContent = message;
  for (const id of ["words", "phones", "axis", "details"]) $(id).replaceChildren();
  if (!passage) return;
  passage.words.forEach(addWord);
  for (let time = Math.ceil(passage.start * 2) / 2; time < passage.end; time += 0.5)
    $("axis").append(place(element("span", clock(time, 1)), time));
  drawSpectrogram($("spectrogram"), passage.audio.getChannelData(0));
  if (passage.attention) drawAttention($("attention"), passage);
  $("show-attention").hidden = !passage.attention;
  layOut();
  $("scroller").scrollLeft = 0;
}

function addWord(word, at, words) {
  const unspoken = word.start === null;
  word.time = word.start ?? words[at - 1]?.end ?? words[at - 1]?.time ?? view.passage.start;
  const kinds = { doubtful: word.confidence < data.low, unspoken, guessed: word.guessed, untranscribed: !word.transcribed };
  const classes = Object.keys(kinds).filter((kind) => kinds[kind]).join(" ");
  const inText = element("span", word.word, classes);
  const inTier = place(cell(unspoken ? "" : word.word, classes), word.time, word.end ?? undefined);
  for (const node of [inText, inTier])
    Object.assign(tinted(node, word.confidence), { title: word.word, onclick: () => select(at) });
  $("transcript").append(inText, " ");
  $("words").append(inTier);
  for (const [label, start, end, confidence] of word.phones) {
    // One phone is weak evidence, so its word's confidence has the larger say in its colour.
    const node = tinted(place(cell(label), start, end), (confidence + 3 * word.confidence) / 4);
    Object.assign(node, { title: `${label} ${twoPlaces(confidence)}`, onclick: () => play(start, end) });
    $("phones").append(node);
  }
}

function layOut() {
  const { passage } = view;
  $("timeline").style.width = `${(passage.end - passage.start) * view.pixelsPerSecond}px`;
  $("attention").hidden = !passage.attention || $("show-attention").ariaPressed !== "true";
}

function select(at, { silently = false } = {}) {
  const word = view.passage?.words[at];
  if (!word) return;
  view.word = at;
  [...$("transcript").children].forEach((node, other) => node.classList.toggle("selected", other === at));
  $("transcript").children[at].scrollIntoView({ block: "nearest" });
  place($("selection"), word.time, word.end ?? word.time).hidden = false;
  reveal($("selection"));
  const spoken = word.start !== null;
  const facts = [
    spoken ? word.phones.map(([label]) => label).join(" ") : "not spoken",
    word.guessed && "guessed pronunciation",
    !word.transcribed && "not in the transcript",
    spoken && `${clock(word.start, 3)} to ${clock(word.end, 3)}`,
    `confidence ${twoPlaces(word.confidence)}`,
  ];
  $("details").replaceChildren(element("b", word.word), ["", ...facts.filter(Boolean)].join("\u2002·\u2002"));
  // For an unspoken word, play the place where it should have been.
  if (!silently) play(word.start ?? word.time - 0.6, word.end ?? word.time + 0.6);
}

function reveal(node) {
  const scroller = $("scroller"), left = node.offsetLeft - scroller.scrollLeft;
  if (left < 0 || left + node.offsetWidth > scroller.clientWidth) scroller.scrollLeft += left - scroller.clientWidth / 4;
}

function play(start = -Infinity, end = Infinity) {
  silence();
  const { passage } = view;
  [start, end] = [Math.max(start, passage.start), Math.min(end, passage.end)];
  if (end <= start) return;
  const speaker = (view.speaker ??= new AudioContext()), began = speaker.currentTime;
  const sound = (view.sound = new AudioBufferSourceNode(speaker, { buffer: passage.audio }));
  sound.connect(speaker.destination);
  sound.onended = () => view.sound === sound && silence();
  sound.start(0, start - passage.start, end - start);
  (function follow() {
    if (view.sound !== sound) return;
    place($("cursor"), start + speaker.currentTime - began).hidden = false;
    reveal($("cursor"));
    requestAnimationFrame(follow);
  })();
  $("play").textContent = "■ Stop";
}

function silence() {
  view.sound?.stop();
  view.sound = null;
  $("cursor").hidden = true;
  $("play").textContent = "▶ Play";
}

function zoom(factor) {
  const now = $("timeline").offsetWidth / (view.passage.end - view.passage.start);
  view.pixelsPerSecond = Math.min(Math.max(now * factor, 40), 2000);
  layOut();
  if (view.word >= 0) reveal($("selection"));
}

$("play").onclick = () => (view.sound ? silence() : play());
$("zoom-in").onclick = () => zoom(1.5);
$("zoom-out").onclick = () => zoom(1 / 1.5);
$("show-attention").onclick = ({ target }) => {
  target.ariaPressed = target.ariaPressed !== "true";
  layOut();
};
$("spectrogram").onclick = ({ offsetX, target }) => {
  const { start, end } = view.passage;
  play(start + ((end - start) * offsetX) / target.offsetWidth);
};
