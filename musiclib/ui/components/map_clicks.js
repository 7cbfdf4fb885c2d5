// Sends the chord whose name or point was clicked in the Plotly map. Plotly's own selection knows
// nothing of the names, and takes a second click on a point as letting go of it.

const REACH_PX = 24;
const TAP_PX = 10;

function distance(node, { clientX: x, clientY: y }) {
  const { left, right, top, bottom } = node.getBoundingClientRect();
  return Math.hypot(x - (left + right) / 2, y - (top + bottom) / 2);
}

function holds(node, { clientX: x, clientY: y }) {
  const { left, right, top, bottom } = node.getBoundingClientRect();
  return left <= x && x <= right && top <= y && y <= bottom;
}

function sliceAt(map, event) {
  const all = (selector) =>
    [...map.querySelectorAll(`.scatterlayer ${selector}`)].filter((node) => node.__data__?.data);
  const [names, points] = [all(".textpoint"), all(".point")];
  const isCentred = (point) => distance(point, event) < 2;
  const candidates = [
    points.filter(isCentred).concat(names.filter((name) => holds(name, event))),
    points.filter((point) => distance(point, event) < REACH_PX),
  ].find((nodes) => nodes.length);
  return candidates?.sort((a, b) => distance(a, event) - distance(b, event))[0].__data__.data;
}

export default function ({ data, setStateValue }) {
  const { chosen } = JSON.parse(new TextDecoder().decode(data));
  window.musiclibMapClicks?.abort();
  const listening = (window.musiclibMapClicks = new AbortController());
  const options = { capture: true, signal: listening.signal };
  let pressed = null;

  document.addEventListener("pointerdown", (event) => (pressed = event), options);
  document.addEventListener(
    "pointerup",
    (event) => {
      const map = pressed?.target.closest?.(".st-key-map");
      if (!map || Math.hypot(event.x - pressed.x, event.y - pressed.y) > TAP_PX) return;
      const slice = sliceAt(map, pressed);
      const sound = document.querySelector(".st-key-player-chord audio");
      if (slice === chosen && sound) {
        sound.currentTime = 0;
        sound.play();
      } else if (slice) setStateValue("event", { id: Math.random(), slice });
    },
    options,
  );
  return () => listening.abort();
}
