// The list, of which only the rows in sight exist, and moving through it.

const ROW = parseFloat(getComputedStyle(document.body).getPropertyValue("--row"));
const rows = data.rows.map((cells) => Object.fromEntries(data.columns.map((name, at) => [name, cells[at]])));
const list = { rows, current: null };
const nameOf = (row) => (row.start === null ? row.id : `${row.id} at ${clock(row.start)}`);
// A run of unspoken words is one stop.
const isDoubtful = (word, at, words) => word.confidence < data.low && !(word.start === null && words[at - 1]?.start === null);

function drawRows() {
  $("rows").style.height = `${list.rows.length * ROW}px`;
  const first = Math.floor($("list").scrollTop / ROW);
  const nodes = list.rows.slice(first, first + $("list").clientHeight / ROW + 2).map((row, at) => {
    const node = element("div", "", row === list.current ? "row current" : "row");
    const badge = element("span", row.file ? twoPlaces(row.confidence) : "failed", "badge");
    node.append(element("b", nameOf(row)), element("small", row.text), tinted(badge, row.confidence));
    node.style.top = `${(first + at) * ROW}px`;
    return Object.assign(node, { title: row.id, onclick: () => openRow(row) });
  });
  $("rows").replaceChildren(...nodes);
}

/** Selects its first doubtful word, or for a negative direction its last. */
async function openRow(row, { direction = 1, silently = true } = {}) {
  if (!row) return;
  list.current = row;
  silence();
  view.passage = null;
  document.querySelector("main").inert = true; // until it has loaded, the one before still shows
  const top = list.rows.indexOf(row) * ROW, box = $("list");
  if (top >= 0) box.scrollTop = Math.min(Math.max(box.scrollTop, top + ROW - box.clientHeight), top);
  drawRows();
  let passage = null, message = row.text;
  if (row.file) passage = await load(row.file).catch((error) => void (message = error.message));
  if (list.current !== row) return;
  $("name").textContent = $("name").title = nameOf(row);
  const doubts = `${row.doubtful} doubtful word${row.doubtful > 1 ? "s" : ""}`;
  tinted($("status"), row.confidence).textContent = !row.file ? "failed" : row.doubtful ? doubts : "ok";
  show(passage, passage ? "" : message);
  document.querySelector("main").inert = false;
  if (!passage) return;
  select(direction > 0 ? passage.words.findIndex(isDoubtful) : passage.words.findLastIndex(isDoubtful), { silently });
  const parts = rows.filter((other) => other.file && other.id === row.id).sort((a, b) => a.start - b.start);
  for (const [id, step] of [["earlier", -1], ["later", 1]]) {
    const part = parts[parts.indexOf(row) + step];
    Object.assign($(id), { hidden: !part, onclick: () => openRow(part) });
  }
}

function nextIndex(items, from, direction, isWanted) {
  for (let at = from + direction; items[at]; at += direction) if (isWanted(items[at], at, items)) return at;
  return -1;
}

function stepToDoubtful(direction) {
  const word = nextIndex(view.passage?.words ?? [], view.word, direction, isDoubtful);
  if (word >= 0) return select(word);
  const row = nextIndex(list.rows, list.rows.indexOf(list.current), direction, (row) => row.doubtful);
  openRow(list.rows[row], { direction, silently: false });
}

const stepRow = (step) => openRow(list.rows[list.rows.indexOf(list.current) + step]);
const press = (id) => () => view.passage && !$(id).hidden && $(id).click();
const KEYS = {
  n: () => stepToDoubtful(1),
  p: () => stepToDoubtful(-1),
  arrowright: () => select(view.word + 1),
  arrowleft: () => select(view.word - 1),
  arrowdown: () => stepRow(1),
  arrowup: () => stepRow(-1),
  r: () => select(view.word),
  " ": press("play"),
  a: press("show-attention"),
  "+": press("zoom-in"),
  "-": press("zoom-out"),
  "[": press("earlier"),
  "]": press("later"),
  "/": () => $("filter").focus(),
};

document.onkeydown = (event) => {
  if (event.target === $("filter")) {
    if (event.key !== "Enter" && event.key !== "ArrowDown") return;
    $("filter").blur();
    return void openRow(list.rows[0]);
  }
  const action = KEYS[event.key.toLowerCase()];
  if (!action || event.ctrlKey || event.metaKey || event.altKey) return;
  event.preventDefault();
  action();
};

$("filter").oninput = ({ target }) => {
  list.rows = rows.filter((row) => row.id.toLowerCase().includes(target.value.toLowerCase()));
  $("list").scrollTop = 0;
  drawRows();
};
$("list").onscroll = window.onresize = drawRows;

const counts = { failed: 0, doubtful: 0, ok: 0 };
for (const row of rows) counts[!row.file ? "failed" : row.doubtful ? "doubtful" : "ok"]++;
const counted = Object.entries(counts).filter(([, count]) => count).map(([name, count]) => `${count.toLocaleString()} ${name}`);
$("counts").textContent = [...counted, "worst first"].join(" · ");
$("title").textContent = data.title;
document.title = `${data.title} · aligncli review`;
show(null, rows.length ? "" : "Nothing to review.");
openRow(rows.find((row) => row.file) ?? rows[0]);
