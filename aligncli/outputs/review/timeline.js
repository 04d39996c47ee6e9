// The horizontal scale: placing things in time, the axis, and zooming.

const ZOOM = { least: 40, most: 2000, step: 1.5, now: 340 }; // in pixels a second
const TICKS = [0.01, 0.02, 0.05, 0.1, 0.2, 0.5, 1, 2, 5]; // seconds
const TICK_PIXELS = 90; // room for the longest label

const duration = () => view.passage.end - view.passage.start;
const pixelsPerSecond = () => $("timeline").offsetWidth / duration();
const timeAt = (pixels) => view.passage.start + pixels / pixelsPerSecond();

function place(node, start, end) {
  const percent = (time) => 100 * clamp((time - view.passage.start) / duration(), 0, 1);
  node.style.left = `${percent(start)}%`;
  if (end !== undefined) node.style.width = `${percent(end) - percent(start)}%`;
  return node;
}

function layOut() {
  const { passage } = view;
  if (!passage) return;
  $("timeline").style.width = `${duration() * ZOOM.now}px`;
  $("attention").hidden = !passage.attention || $("show-attention").getAttribute("aria-pressed") !== "true";
  const scale = pixelsPerSecond(), step = TICKS.find((tick) => tick * scale >= TICK_PIXELS) ?? TICKS.at(-1);
  const labels = [];
  for (let tick = Math.ceil(passage.start / step); tick * step < passage.end; tick++)
    labels.push(place(element("span", clock(tick * step, step < 0.1 ? 2 : 1)), tick * step));
  $("axis").replaceChildren(...labels);
}

function reveal(node) {
  const scroller = $("scroller"), left = node.offsetLeft - scroller.scrollLeft;
  const width = Math.min(node.offsetWidth, scroller.clientWidth / 2);
  if (left < 0 || left + width > scroller.clientWidth) scroller.scrollLeft += left - scroller.clientWidth / 4;
}

/** Where the eye is, in pixels from the view's left: the selection if in sight, or else the middle. */
function focusOfView() {
  const { scrollLeft, clientWidth } = $("scroller"), { hidden, offsetLeft, offsetWidth } = $("selection");
  const middle = offsetLeft + offsetWidth / 2 - scrollLeft;
  return !hidden && middle >= 0 && middle <= clientWidth ? middle : clientWidth / 2;
}

/** Keeps the time at `anchor` where it is on the screen. */
function zoom(factor, anchor = focusOfView()) {
  const time = timeAt($("scroller").scrollLeft + anchor);
  ZOOM.now = clamp(pixelsPerSecond() * factor, ZOOM.least, ZOOM.most);
  layOut();
  $("scroller").scrollLeft = (time - view.passage.start) * pixelsPerSecond() - anchor;
}

$("zoom-in").onclick = () => zoom(ZOOM.step);
$("zoom-out").onclick = () => zoom(1 / ZOOM.step);
$("scroller").onwheel = (event) => {
  if (!event.ctrlKey) return;
  event.preventDefault();
  zoom(ZOOM.step ** clamp(-event.deltaY / 100, -1, 1), event.clientX - $("scroller").getBoundingClientRect().left);
};
$("show-attention").onclick = ({ target }) => {
  target.setAttribute("aria-pressed", target.getAttribute("aria-pressed") !== "true");
  layOut();
};
addEventListener("resize", layOut);
