// Plays stretches of the passage on view.

const SHORTEST_SOUND = 0.3; // seconds: a shorter word is hard to recognise on its own
const CONTEXT_GAIN = 0.35; // 9 dB down, so that the word still stands out from its context
const player = { context: null, sound: null };

/** Plays from `start` to `end`, and `around` seconds on each side more quietly. */
function play(start = -Infinity, end = Infinity, around = 0) {
  silence();
  const { passage } = view, inside = (time) => clamp(time, passage.start, passage.end);
  const from = inside(start - around), to = inside(end + around);
  if (to <= from) return;
  const context = (player.context ??= new AudioContext()), began = context.currentTime;
  const sound = (player.sound = new AudioBufferSourceNode(context, { buffer: passage.audio }));
  const volume = new GainNode(context, { gain: around ? CONTEXT_GAIN : 1 });
  if (around) {
    volume.gain.setTargetAtTime(1, began + inside(start) - from, 0.002); // a step would click
    volume.gain.setTargetAtTime(CONTEXT_GAIN, began + inside(end) - from, 0.002);
  }
  sound.connect(volume).connect(context.destination);
  sound.onended = () => player.sound === sound && silence();
  sound.start(0, from - passage.start, to - from);
  (function follow() {
    if (player.sound !== sound) return;
    const time = Math.min(from + context.currentTime - began, to);
    place($("cursor"), time).hidden = false;
    if (time >= start && time <= end) reveal($("cursor"));
    requestAnimationFrame(follow);
  })();
  $("play").textContent = "■ Stop";
}

/** For an unspoken word, plays the place where it should have been. */
function playWord(word) {
  if (word.start === null) play(word.time - 0.6, word.time + 0.6);
  else play(word.start, word.end, Math.max(SHORTEST_SOUND - (word.end - word.start), 0) / 2);
}

function silence() {
  player.sound?.stop();
  player.sound = null;
  $("cursor").hidden = true;
  $("play").textContent = "▶ Play";
}

$("play").onclick = () => (player.sound ? silence() : play());
$("spectrogram").onclick = ({ offsetX }) => play(timeAt(offsetX));
