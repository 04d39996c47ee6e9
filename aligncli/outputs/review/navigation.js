// Moving between passages and doubtful words, the address that records the place, and the keys.

const QUEUE_MILLISECONDS = 250; // for which each waiting key's word is heard
const journey = { opening: null, queue: [], timer: null, addressTimer: null };

// A run of unspoken words is one stop.
const isStop = (word, at, words) => word.doubtful && !(isUnspoken(word) && isUnspoken(words[at - 1]));

/** Selects `word`, or else the first doubtful word: the last, for a negative direction. */
async function openRow(row, { word, direction = 1, silently = true, keepQueue = false, recorded = false } = {}) {
  if (!row) return;
  if (!keepQueue) journey.queue = [];
  if (document.activeElement === $("retyped")) $("retyped").blur();
  silence();
  const opening = (journey.opening = {}), moved = row !== list.current;
  list.current = row;
  Object.assign(view, { passage: null, word: word ?? -1 });
  if (!recorded) writeAddress(moved);
  $("passage").inert = true; // until it has loaded, the one before still shows
  drawHeader(row);
  scrollToRow(row);
  let passage = null, message = row.cause;
  if (row.file) passage = await load(row.file).catch((error) => void (message = error.message));
  if (journey.opening !== opening) return;
  show(passage, row, message);
  drawVerdicts();
  $("passage").inert = false;
  const words = passage?.words ?? [];
  select(words[word] ? word : direction > 0 ? words.findIndex(isStop) : words.findLastIndex(isStop), { silently });
  journey.opening = null;
  runQueueSoon(silently ? 0 : QUEUE_MILLISECONDS);
}

/** The first passage of the nearest turn of another speaker, in that direction. */
function turnFrom(row, step) {
  const parts = row.parts ?? [];
  let at = nextIndex(parts, parts.indexOf(row), step, (other) => other.speaker !== row.speaker);
  while (step < 0 && at > 0 && parts[at - 1].speaker === parts[at].speaker) at--;
  return parts[at];
}

function drawHeader(row) {
  $("name").replaceChildren(element("bdi", row.id));
  $("name").title = row.id;
  dotted($("place"), timeOf(row), row.speaker && element("bdi", row.speaker, "name"));
  tinted($("status"), tintOf(row)).textContent = row.doubtful ? plural(row.doubtful, "doubtful word") : statusOf(row);
  $("status").hidden = false;
  const parts = row.parts ?? [row], at = parts.indexOf(row);
  // A button with nowhere to go stays in its place, so that no other slides under the pointer.
  for (const [id, target] of Object.entries({ earlier: parts[at - 1], later: parts[at + 1], turn: turnFrom(row, 1) }))
    Object.assign($(id), { disabled: !target, onclick: () => openRow(target) });
}

function nextIndex(items, from, step, isWanted) {
  for (let at = from + step; items[at]; at += step) if (isWanted(items[at], at, items)) return at;
  return -1;
}

function stepToDoubtful(direction) {
  const words = view.passage?.words ?? [];
  if (words[view.word]?.doubtful && !view.heard) return select(view.word);
  const word = nextIndex(words, view.word, direction, isStop);
  if (word >= 0) return select(word);
  const row = nextIndex(list.rows, list.rows.indexOf(list.current), direction, (row) => row.doubtful);
  openRow(list.rows[row], { direction, silently: false, keepQueue: true });
}

/** Puts the place after the # of the address. Only a new passage is a new step for Back. */
function writeAddress(isNewStep = false) {
  const row = list.current;
  if (!row) return;
  const place = { id: row.id, at: row.start || "", word: view.word + 1 || "", filter: $("filter").value };
  const address = `#${new URLSearchParams(Object.entries(place).filter(([, value]) => value))}`;
  clearTimeout(journey.addressTimer);
  try {
    history[isNewStep ? "pushState" : "replaceState"](null, "", address);
  } catch {
    journey.addressTimer = setTimeout(writeAddress, 1000); // browsers limit how fast it may change
  }
}

function followAddress() {
  const place = new URLSearchParams(location.hash.slice(1)), time = Number(place.get("at"));
  $("filter").value = place.get("filter") ?? "";
  filterRows();
  // After another run the passages may start elsewhere, and the word's number then means nothing.
  const parts = rows.filter((row) => row.id.toWellFormed() === place.get("id"));
  const exact = parts.find((row) => row.start === time);
  const near = parts.find((row) => row.start < time && time < row.end) ?? parts[0];
  const first = list.rows.find((row) => !row.cause) ?? list.rows[0] ?? rows[0];
  openRow(exact ?? near ?? first, { word: exact && place.get("word") - 1, recorded: true });
}

const press = (id) => () => $(id).hidden || $(id).click();
const stepRow = (step) => openRow(list.rows[list.rows.indexOf(list.current) + step]);

// These act on the list, so they need not wait for a passage.
const LIST_KEYS = {
  arrowdown: () => stepRow(1),
  arrowup: () => stepRow(-1),
  "[": press("earlier"),
  "]": press("later"),
  t: press("turn"),
  "shift+t": () => openRow(turnFrom(list.current, -1)),
  "/": () => $("filter").select(),
};
const PASSAGE_KEYS = {
  n: () => stepToDoubtful(1),
  p: () => stepToDoubtful(-1),
  arrowright: () => select(view.word + 1),
  arrowleft: () => select(view.word - 1),
  "shift+arrowright": () => stepPhone(1),
  "shift+arrowleft": () => stepPhone(-1),
  r: () => select(view.word, { phone: view.phone }),
  " ": press("play"),
  a: press("show-attention"),
  "+": press("zoom-in"),
  "=": press("zoom-in"),
  "-": press("zoom-out"),
  g: press("good"),
  b: press("bad"),
  e: press("retype"),
};

/** Keys that were pressed during a load take effect after it, one at a time, so no word is missed. */
function runQueueSoon(delay) {
  clearTimeout(journey.timer);
  if (!journey.queue.length) return;
  journey.timer = setTimeout(() => {
    if (journey.opening) return;
    journey.queue.shift()?.();
    runQueueSoon(QUEUE_MILLISECONDS);
  }, delay);
}

document.onkeydown = (event) => {
  if (event.target === $("retyped") || event.isComposing || event.ctrlKey || event.metaKey || event.altKey) return;
  if (event.target === $("filter")) {
    if (["Enter", "ArrowDown", "Escape"].includes(event.key)) $("filter").blur();
    if (["Enter", "ArrowDown"].includes(event.key)) openRow(list.rows[0]);
    return;
  }
  // On a keyboard for another script, such as Arabic, letters go by their place.
  const placed = /^[^\0-\x7f]/.test(event.key) && event.code.match(/^Key(.)$/)?.[1];
  const key = (placed || event.key).toLowerCase();
  const actionIn = (keys) => (event.shiftKey && keys[`shift+${key}`]) || keys[key];
  const action = actionIn(LIST_KEYS) ?? actionIn(PASSAGE_KEYS);
  if (!action || !list.current) return;
  event.preventDefault();
  if (actionIn(LIST_KEYS) || !(journey.opening || journey.queue.length)) action();
  // What follows E was meant as text, and must not mark the passage.
  else if (!event.repeat && !journey.queue.includes(PASSAGE_KEYS.e)) journey.queue.push(action);
};

addEventListener("popstate", followAddress);
$("title").textContent = data.title;
document.title = `${data.title} · aligncli review`;
$("show-attention").hidden = !data.attention;
$("earlier").hidden = $("later").hidden = !rows.some((row) => row.parts?.length > 1);
$("turn").hidden = !rows.some((row) => row.speaker && row.speaker !== row.parts[0].speaker);
show(null, null, rows.length ? "" : "Nothing to review.");
drawCounts();
importVerdicts();
drawVerdicts();
followAddress();
