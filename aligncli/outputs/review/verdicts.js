// Marks and retyped text, kept in the browser's storage and exported as runs/verdicts.py reads them.

const STORAGE = `aligncli verdicts ${data.corpus}`;
let verdicts = { marks: [], edits: [], imported: null };

/** By its middle, since another run may have cut the passages elsewhere. */
function covers(entry, row) {
  const middle = (row.start + row.end) / 2;
  const same = entry.start === row.start && entry.end === row.end;
  return entry.id === row.id && (same || (entry.start < middle && middle < entry.end));
}

function overlap(one, other) {
  const end = (edit) => edit.at + [...edit.was].length; // offsets count code points, as Python's do
  const shared = one.at === other.at || (one.at < end(other) && other.at < end(one));
  return one.id === other.id && one.transcript === other.transcript && shared;
}

const markOf = (row) => verdicts.marks.findLast((mark) => covers(mark, row));
const isRetyped = (row) => verdicts.edits.some((edit) => covers(edit, row));
const editOfView = () => verdicts.edits.findLast((edit) => overlap(edit, newEdit()));

function newEdit(text) {
  const { id, start, end } = list.current, { transcript, at, text: was } = view.passage;
  return { id, start, end, transcript, at, was, text };
}

function readStorage() {
  try {
    verdicts = JSON.parse(localStorage.getItem(STORAGE)) ?? verdicts;
  } catch {} // writing will fail too, and say so
}

/** Reads first, since another tab may have changed the verdicts. */
function changeVerdicts(change) {
  if ($("unsaved").hidden) readStorage();
  change();
  try {
    localStorage.setItem(STORAGE, JSON.stringify(verdicts));
    $("unsaved").hidden = true;
  } catch {
    $("unsaved").hidden = false;
  }
  drawVerdicts();
}

/** Takes in the file that `review --verdicts` was given, once. Verdicts made here win over it. */
function importVerdicts() {
  const { marks, edits } = data.verdicts, given = JSON.stringify(data.verdicts);
  readStorage();
  if (verdicts.imported === given || !(marks.length || edits.length)) return;
  changeVerdicts(() => {
    verdicts.marks.unshift(...marks.filter((mark) => !markOf(mark)));
    verdicts.edits.unshift(...edits.filter((edit) => !verdicts.edits.some((own) => overlap(own, edit))));
    verdicts.imported = given;
  });
}

/** Giving a passage the mark that it has takes the mark away. */
function mark(verdict) {
  changeVerdicts(() => {
    const row = list.current, { id, start, end } = row, before = markOf(row);
    verdicts.marks = verdicts.marks.filter((other) => !covers(other, row));
    const text = squeeze(editOfView()?.text ?? view.passage.text);
    if (before?.verdict !== verdict) verdicts.marks.push({ id, start, end, verdict, text });
  });
}

function retype(typed) {
  const edit = newEdit(squeeze(typed));
  changeVerdicts(() => {
    verdicts.edits = verdicts.edits.filter((other) => !overlap(other, edit));
    if (edit.text !== squeeze(edit.was)) verdicts.edits.push(edit);
    const judged = markOf(list.current);
    if (judged) judged.text = edit.text;
  });
}

function drawVerdicts() {
  const { passage } = view, edit = passage && editOfView(), typing = document.activeElement === $("retyped");
  for (const id of ["good", "bad"]) $(id).setAttribute("aria-pressed", !!passage && markOf(list.current)?.verdict === id);
  $("good").disabled = !passage || (!!list.current.cause && !edit); // it would only fail again
  $("bad").disabled = !passage;
  $("retype").disabled = !passage?.transcript;
  $("editor").hidden = !edit && !typing;
  $("restore").disabled = !edit;
  if (edit && !typing) $("retyped").value = edit.text;
  const count = verdicts.marks.length + verdicts.edits.length;
  Object.assign($("export"), { textContent: count ? `Export ${plural(count, "verdict")}` : "No verdicts yet", disabled: !count });
  drawRows();
}

$("good").onclick = () => mark("good");
$("bad").onclick = () => mark("bad");
$("retype").onclick = () => {
  const text = ($("retyped").value = squeeze(editOfView()?.text ?? view.passage.text));
  $("editor").hidden = false;
  $("retyped").focus();
  // Select the selected word, so that typing replaces it.
  const { words } = view.passage, word = words[view.word];
  if (!word?.transcribed || editOfView()) return;
  const earlier = words.slice(0, view.word).filter((other) => other.transcribed);
  const lead = earlier.map((other) => other.before + other.word + other.after).join("") + word.before;
  const start = lead.trimStart().replace(/\s+/g, " ").length;
  if (text.startsWith(word.word, start)) $("retyped").setSelectionRange(start, start + word.word.length);
};
$("retyped").oninput = ({ target }) => retype(target.value);
$("retyped").onblur = drawVerdicts;
$("retyped").onkeydown = (event) => {
  // In a Chinese or Japanese input method, Enter only picks a character.
  if (event.isComposing || !["Enter", "Escape"].includes(event.key)) return;
  event.preventDefault();
  event.target.blur();
};
$("restore").onclick = () => retype(view.passage.text);
$("export").onclick = () => {
  const content = JSON.stringify({ format: data.verdicts.format, marks: verdicts.marks, edits: verdicts.edits }, null, 1);
  const href = URL.createObjectURL(new Blob([content], { type: "application/json" }));
  Object.assign(element("a"), { href, download: "verdicts.json" }).click();
};
addEventListener("storage", () => (readStorage(), drawVerdicts()));
addEventListener("beforeunload", (event) => $("unsaved").hidden || event.preventDefault());
