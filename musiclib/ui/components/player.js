// Ties a picture to the <audio> element beside it. Streamlit calls this again whenever the data
// changes, so whatever must outlast a rerun is kept on the elements.

function pauseTheOthers(event) {
  for (const audio of document.querySelectorAll("audio")) {
    if (audio !== event.target) audio.pause();
  }
}

// The column at a time, with the fraction of it that has passed.
function columnAt(edges, time) {
  const next = edges.findIndex((edge) => edge > time + 0.001);
  if (next < 1) return next < 0 ? edges.length - 1 : 0;
  return next - 1 + Math.max(0, (time - edges[next - 1]) / (edges[next] - edges[next - 1]));
}

function element(tag, text, style) {
  const made = document.createElement(tag);
  made.textContent = text;
  for (const [name, value] of Object.entries(style)) made.style.setProperty(name, value);
  return made;
}

function curve({ path, colour, dashed }) {
  const line = document.createElementNS("http://www.w3.org/2000/svg", "path");
  line.setAttribute("d", path);
  line.setAttribute("stroke", colour);
  line.setAttribute("stroke-dasharray", dashed ? "6 4" : "none");
  return line;
}

export default function ({ parentElement, data, setStateValue }) {
  if (!window.musiclibPlaysOneSound) {
    window.musiclibPlaysOneSound = true;
    document.addEventListener("play", pauseTheOthers, true);
  }
  const part = (selector) => parentElement.querySelector(selector);
  const { picture, only, selectable, selected } = JSON.parse(new TextDecoder().decode(data));
  part(".frame").hidden = !picture;
  if (!picture) return;

  const { edges } = picture;
  const columns = edges.length - 1;
  const percent = (column) => `${(100 * column) / columns}%`;
  const holder = parentElement.host.closest('[class*="st-key-player-"]');
  const audio = () => holder.querySelector("audio");
  const [view, scroller, chosen, loop] = [".picture", ".scroller", ".chosen", "input"].map(part);

  function seek(time, stretch = null) {
    view.stretch = stretch;
    if (audio()) jump(audio(), time);
  }

  function jump(sound, time) {
    sound.currentTime = view.jumpedTo = time;
  }

  // A clicked stretch ends when the listener seeks elsewhere, or another sound is loaded.
  function leaveStretch({ type, target }) {
    if (type !== "seeking" || Math.abs(target.currentTime - view.jumpedTo) > 0.05) {
      view.stretch = null;
    }
  }

  function mark(column) {
    chosen.hidden = column < 0;
    Object.assign(chosen.style, { left: percent(column), width: percent(1) });
  }

  function choose(wanted) {
    const column = Math.max(0, Math.min(columns - 1, wanted));
    seek(edges[column]);
    if (!selectable) return;
    mark(column);
    setStateValue("event", { id: Math.random(), column });
  }

  function markButton({ start_s, end_s, label, colour }) {
    const [left, right] = [columnAt(edges, start_s), columnAt(edges, end_s)];
    const style = { left: percent(left), width: percent(right - left), "--colour": colour };
    const button = element("button", label, style);
    button.title = `${label}: play from ${start_s.toFixed(1)} s to ${end_s.toFixed(1)} s`;
    button.onclick = () => {
      seek(start_s, [start_s, end_s]);
      audio()?.play();
    };
    return button;
  }

  function draw() {
    if (view.selected !== selected) mark((selected ?? 0) - 1);
    else if (selected && view.columns !== columns) mark(selected - 1);
    Object.assign(view, { selected, columns });
    view.style.height = part(".labels").style.height = `${picture.height}px`;
    view.setAttribute("aria-label", `${picture.description} Arrow keys move, space plays.`);
    view.setAttribute("aria-valuemax", columns);
    Object.assign(part("img"), { src: picture.source, alt: picture.description });
    view.style.setProperty("--column", picture.minWidth ? percent(1) : "0");
    part(".strip").style.minWidth = `${picture.minWidth}px`;
    part(".labels").style.gridTemplateRows = `repeat(${picture.rows}, minmax(0, 1fr))`;
    part(".labels").replaceChildren(
      ...picture.labels.map(([row, text]) => element("span", text, { "grid-row": row + 1 })),
    );
    part("svg").replaceChildren(...picture.curves.map(curve));
    part(".marks").replaceChildren(...picture.marks.map(markButton));
  }

  // Skips whatever lies outside the stretches that were asked for.
  function keepToStretches(sound) {
    const stretches = view.stretch ? [view.stretch] : only;
    if (!stretches || sound.paused || sound.seeking) return;
    const next = stretches.find(([, end]) => end > sound.currentTime);
    if (next && next[0] > sound.currentTime + 0.05) jump(sound, next[0]);
    if (next) return;
    if (!loop.checked || !stretches.length) {
      sound.pause();
      if (view.stretch) return void (view.stretch = null);
    }
    jump(sound, stretches[0]?.[0] ?? 0);
  }

  // Runs on every frame while the sound plays, and otherwise only when it is moved.
  function follow() {
    const sound = audio();
    if (!sound) return;
    cancelAnimationFrame(view.frame);
    if (!sound.paused) view.frame = requestAnimationFrame(follow);
    sound.loop = loop.checked;
    keepToStretches(sound);
    const column = columnAt(edges, sound.currentTime);
    part(".playhead").style.left = percent(column);
    view.setAttribute("aria-valuenow", Math.min(columns, Math.floor(column) + 1));
    const x = (view.clientWidth * column) / columns - scroller.scrollLeft;
    if (x < 0 || x > scroller.clientWidth - 8) scroller.scrollLeft += x - scroller.clientWidth / 8;
  }

  view.onclick = (event) => {
    const box = view.getBoundingClientRect();
    choose(Math.floor((columns * (event.clientX - box.left)) / box.width));
  };
  view.onkeydown = (event) => {
    const now = Math.floor(columnAt(edges, audio()?.currentTime ?? 0));
    const step = picture.minWidth ? 1 : Math.ceil(columns / 100);
    const moves = { ArrowLeft: now - step, ArrowRight: now + step, Home: 0, End: columns - 1 };
    if (event.key in moves) choose(moves[event.key]);
    else if (event.key === " ") audio()?.paused ? audio().play() : audio()?.pause();
    else return;
    event.preventDefault();
  };

  loop.onchange = follow;

  draw();
  follow();
  view.listening?.abort();
  const listening = (view.listening = new AbortController());
  const options = { capture: true, signal: listening.signal };
  for (const name of ["seeking", "emptied"]) holder.addEventListener(name, leaveStretch, options);
  for (const name of ["play", "seeking", "timeupdate", "loadedmetadata"]) {
    holder.addEventListener(name, follow, options);
  }
  return () => listening.abort();
}
