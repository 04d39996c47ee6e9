// Loads one passage, shows it, and selects its words and phones.

const view = { passage: null, word: -1, phone: -1, heard: false };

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

/** `row` is the passage's row of the list. With no passage, shows only the message. */
function show(passage, row, message = "") {
  silence();
  Object.assign(view, { passage, word: -1, phone: -1 });
  $("message").textContent = message;
  $("scroller").hidden = $("transcript").hidden = !passage;
  $("selection").hidden = true;
  for (const id of ["play", "zoom-in", "zoom-out"]) $(id).disabled = !passage;
  $("show-attention").disabled = !passage?.attention;
  for (const id of ["transcript", "words", "phones", "details"]) $(id).replaceChildren();
  if (!passage) return;
  // The language picks the fonts: Chinese and Japanese draw the same character differently.
  for (const id of ["transcript", "words", "retyped"]) $(id).lang = passage.language ?? data.language ?? "";
  $("words").hidden = $("phones").hidden = !passage.words.length;
  if (passage.words.length) passage.words.forEach((word, at) => addWord(word, at, row));
  else $("transcript").textContent = passage.text;
  if (row.end > passage.end + 1) $("details").textContent = `This is the first ${clock(duration())} of ${clock(row.end - row.start)}.`;
  place($("margin-before"), passage.start, row.start);
  place($("margin-after"), row.end, passage.end);
  drawSpectrogram($("spectrogram"), passage.audio.getChannelData(0));
  if (passage.attention) drawAttention($("attention"), passage);
  layOut();
  $("scroller").scrollLeft = $("transcript").scrollTop = 0;
}

/** An interval of a tier, whose label shrinks to fit. */
function cell(label, className = "") {
  const node = element("div", "", className);
  node.append(element("bdi", label));
  const count = (pattern) => label.match(pattern)?.length ?? 0;
  const wide = /[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Hangul}]/gu;
  node.style.setProperty("--letters", count(/\P{Mn}/gu) + count(wide));
  return node;
}

/** A tag between two words that touch has no times either, but nothing is wrong with it. */
const isUnspoken = (word) => word?.start === null && word.doubtful;

function addWord(word, at, row) {
  const previous = view.passage.words[at - 1], timeless = word.start === null;
  word.time = word.start ?? previous?.end ?? previous?.time ?? row.start;
  const kinds = { doubtful: word.doubtful, timeless, unspoken: isUnspoken(word), guessed: word.guessed, untranscribed: !word.transcribed };
  const classes = Object.keys(kinds).filter((kind) => kinds[kind]).join(" ");
  const inText = element("span", word.word, classes);
  if (!word.transcribed) inText.dir = "ltr"; // or <unk> would set the direction of the whole line
  const inTier = place(cell(timeless ? "" : word.word, classes), word.time, word.end ?? undefined);
  for (const node of [inText, inTier])
    Object.assign(tinted(node, word.confidence), { title: word.word, onclick: () => select(at) });
  $("transcript").append(word.before, inText, word.after);
  $("words").append(inTier);
  word.phones.forEach(([label, start, end, confidence], phone) => {
    // One phone is weak evidence, so its word's confidence has the larger say in its colour.
    const blend = confidence === null ? word.confidence : (confidence + 3 * word.confidence) / 4;
    const node = tinted(place(cell(label), start, end), blend);
    $("phones").append(Object.assign(node, { title: `${label}  ${times(start, end)}`, onclick: () => select(at, { phone }) }));
  });
}

const times = (start, end) => `${clock(start, 3)} to ${clock(end, 3)} (${Math.round(1000 * end) - Math.round(1000 * start)} ms)`;
const sureness = (confidence) => confidence !== null && `confidence ${twoPlaces(confidence)}`;

/** Selects a word or, given its index in that word, a phone. */
function select(at, { phone = -1, silently = false } = {}) {
  const word = view.passage?.words[at];
  if (!word) return;
  Object.assign(view, { word: at, phone, heard: !silently });
  [...$("transcript").children].forEach((node, other) => node.classList.toggle("selected", other === at));
  $("transcript").children[at].scrollIntoView({ block: "nearest" });
  const name = element("bdi", word.word, "name");
  if (phone < 0) {
    const timed = word.start !== null;
    const phones = timed ? word.phones.map(([label]) => label).join(" ") : isUnspoken(word) && "not spoken";
    const saidAs = word.spoken && word.spoken.toLowerCase() !== word.word.toLowerCase() && `“${word.spoken}”`;
    const notes = [word.guessed && "guessed pronunciation", !word.transcribed && "not in the transcript"];
    dotted($("details"), name, saidAs, phones, ...notes, timed && times(word.start, word.end), sureness(word.confidence));
    place($("selection"), word.time, word.end ?? word.time);
    if (!silently) playWord(word);
  } else {
    const [label, start, end, confidence] = word.phones[phone];
    dotted($("details"), name, element("bdi", label, "name"), times(start, end), sureness(confidence));
    place($("selection"), start, end);
    if (!silently) play(start, end);
  }
  $("selection").hidden = false;
  reveal($("selection"));
  writeAddress();
}

/** From a whole word, goes to its first or last phone. */
function stepPhone(step) {
  const phones = view.passage?.words.flatMap((word, at) => word.phones.map((_, phone) => ({ at, phone }))) ?? [];
  const next = step > 0
    ? phones.find(({ at, phone }) => at > view.word || (at === view.word && phone > view.phone))
    : phones.findLast(({ at, phone }) => at < view.word || (at === view.word && (view.phone < 0 || phone < view.phone)));
  if (next) select(next.at, { phone: next.phone });
}
