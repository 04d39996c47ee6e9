// Spectrograms are worked out here, from the audio, so that none has to be stored.

const SHADES = [[12, 10, 32], [58, 24, 100], [140, 42, 124], [222, 78, 96], [252, 160, 108], [253, 246, 200]];
const PALETTE = Array.from({ length: 256 }, (_, level) => {
  const at = (level / 256) * (SHADES.length - 1);
  const [from, to] = SHADES.slice(Math.floor(at));
  return [...from.map((value, channel) => value + (to[channel] - value) * (at % 1)), 255];
});

/** `levels` run from 0 to 255, a column at a time, each from the bottom up. */
function paint(canvas, levels, height) {
  const width = levels.length / height;
  Object.assign(canvas, { width, height });
  const image = new ImageData(width, height);
  const pixels = new Uint32Array(image.data.buffer);
  const colours = new Uint32Array(Uint8ClampedArray.from(PALETTE.flat()).buffer);
  for (let x = 0; x < width; x++)
    for (let y = 0; y < height; y++) pixels[(height - 1 - y) * width + x] = colours[levels[x * height + y]];
  canvas.getContext("2d").putImageData(image, 0, 0);
}

/** Wide-band, as phoneticians read them: at 16 kHz, a window of 10 ms every 2 ms. */
function drawSpectrogram(canvas, samples) {
  const size = 256, span = 160, hop = 32, decibels = 58, bins = size / 2;
  const columns = Math.ceil(samples.length / hop);
  const taper = Float32Array.from({ length: span }, (_, at) => Math.sin((Math.PI * (at + 0.5)) / span) ** 2);
  const power = new Float32Array(columns * bins);
  const real = new Float32Array(size), imaginary = new Float32Array(size), transform = fourier(size);
  for (let column = 0; column < columns; column++) {
    real.fill(0);
    imaginary.fill(0);
    const first = column * hop + (hop - span) / 2;
    for (let at = Math.max(first, 1); at < Math.min(first + span, samples.length); at++)
      real[at - first] = (samples[at] - 0.9 * samples[at - 1]) * taper[at - first];
    transform(real, imaginary);
    for (let bin = 0; bin < bins; bin++) power[column * bins + bin] = real[bin] ** 2 + imaginary[bin] ** 2;
  }
  const loudest = power.reduce((a, b) => Math.max(a, b), 1e-9);
  const levels = power.map((value) => 255 * (1 + (10 * Math.log10(value / loudest)) / decibels));
  paint(canvas, new Uint8ClampedArray(levels), bins);
}

/** An in-place radix-2 transform of this size. */
function fourier(size) {
  const bits = Math.log2(size), indices = [...Array(size).keys()];
  const reversed = indices.map((at) => parseInt([...at.toString(2).padStart(bits, "0")].reverse().join(""), 2));
  const cos = Float32Array.from(indices, (at) => Math.cos((2 * Math.PI * at) / size));
  const sin = Float32Array.from(indices, (at) => -Math.sin((2 * Math.PI * at) / size));
  const copy = new Float32Array(size);
  return (real, imaginary) => {
    copy.set(real); // the input is real, so only this half needs reordering
    for (let at = 0; at < size; at++) real[at] = copy[reversed[at]];
    for (let half = 1; half < size; half *= 2)
      for (let k = 0; k < half; k++) {
        const c = cos[(k * size) / half / 2], s = sin[(k * size) / half / 2];
        for (let a = k, b = k + half; a < size; a += 2 * half, b += 2 * half) {
          const re = real[b] * c - imaginary[b] * s, im = real[b] * s + imaginary[b] * c;
          real[b] = real[a] - re;
          imaginary[b] = imaginary[a] - im;
          real[a] += re;
          imaginary[a] += im;
        }
      }
  };
}

/** Each frame's weight on each phone, with the first phone at the bottom, and the path on top. */
function drawAttention(box, passage) {
  const phones = passage.words.flatMap((word) => word.phones);
  paint(box.querySelector("canvas"), passage.attention, phones.length);
  const steps = phones.map(([, start, end], at) => {
    const joined = at > 0 && phones[at - 1][2] === start;
    return `${joined ? "L" : "M"}${start - passage.start} ${phones.length - at - 0.5}H${end - passage.start}`;
  });
  box.querySelector("svg").setAttribute("viewBox", `0 0 ${passage.end - passage.start} ${phones.length}`);
  box.querySelector("path").setAttribute("d", steps.join(""));
}
