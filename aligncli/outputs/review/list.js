// The list of passages, of which only the rows in sight exist, and its filter.

const ROW_PIXELS = parseFloat(getComputedStyle(document.body).getPropertyValue("--row"));
const rows = data.rows.map((cells) => Object.fromEntries(data.columns.map((name, at) => [name, cells[at]])));
const list = { rows, current: null };

// Each row knows its recording's rows, in time order.
for (const parts of Map.groupBy(rows.filter((row) => row.file), (row) => row.recording || row.id).values()) {
  parts.sort((a, b) => a.start - b.start || a.end - b.end);
  for (const row of parts) row.parts = parts;
}

const timeOf = (row) => (row.start > 0 || row.parts?.length > 1) && clock(row.start);
const statusOf = (row) => (row.cause ? "failed" : row.doubtful ? "doubtful" : row.confidence === null ? "unscored" : "ok");
const tintOf = (row) => (row.cause ? 0 : row.confidence);

function drawRow(row, at) {
  const node = element("div", "", row === list.current ? "row current" : "row");
  const id = element("b", "", "id"), verdict = markOf(row)?.verdict;
  id.append(element("bdi", row.id));
  const facts = dotted(element("small"), timeOf(row), row.speaker, row.cause || row.excerpt);
  const signs = element("span", `${isRetyped(row) ? "✎" : ""}${{ good: "✓", bad: "✗" }[verdict] ?? ""}`, `signs ${verdict ?? ""}`);
  const score = row.cause ? "failed" : row.confidence === null ? "–" : twoPlaces(row.confidence);
  node.append(id, facts, signs, tinted(element("span", score, "badge"), tintOf(row)));
  node.style.top = `${at * ROW_PIXELS}px`;
  // On the press, since leaving the editor redraws the rows, and a click would then be lost.
  return Object.assign(node, { title: row.id, onmousedown: ({ button }) => button || openRow(row) });
}

function drawRows() {
  $("rows").style.height = `${list.rows.length * ROW_PIXELS}px`;
  const first = Math.floor($("list").scrollTop / ROW_PIXELS);
  const inSight = list.rows.slice(first, first + $("list").clientHeight / ROW_PIXELS + 2);
  $("rows").replaceChildren(...inSight.map((row, at) => drawRow(row, first + at)));
}

function scrollToRow(row) {
  const top = list.rows.indexOf(row) * ROW_PIXELS, box = $("list");
  if (top >= 0) box.scrollTop = clamp(box.scrollTop, top + ROW_PIXELS - box.clientHeight, top);
  drawRows();
}

/** Keeps the rows whose id or speaker holds every word of the filter. */
function filterRows() {
  const fold = (text) => text.normalize("NFKC").toLowerCase();
  const wanted = squeeze($("filter").value), terms = fold(wanted).split(" ");
  list.rows = rows.filter((row) => terms.every((term) => (row.searched ??= fold(`${row.id} ${row.speaker}`)).includes(term)));
  $("no-match").textContent = wanted && !list.rows.length ? `No id or speaker has “${wanted}”.` : "";
  $("list").scrollTop = 0;
  drawRows();
}

function drawCounts() {
  const groups = Map.groupBy(rows, statusOf);
  dotted($("counts"), ...[...groups].map(([status, { length }]) => `${length.toLocaleString()} ${status}`), "worst first");
}

$("filter").oninput = () => (filterRows(), writeAddress());
$("list").onscroll = drawRows;
addEventListener("resize", drawRows);
