// A picture whose columns follow the sound. They are equally wide, or as wide as they are long.

const WIDEST_PX = 16000; // a canvas can be little wider

// The column at a time, with the fraction of it that has passed.
function columnAt(edges, time) {
  const next = edges.findIndex((edge) => edge > time + 0.001);
  if (next < 1) return next < 0 ? edges.length - 1 : 0;
  return next - 1 + Math.max(0, (time - edges[next - 1]) / (edges[next] - edges[next - 1]));
}

function timeAt(edges, column) {
  const whole = Math.max(0, Math.min(Math.floor(column), edges.length - 2));
  return edges[whole] + (column - whole) * (edges[whole + 1] - edges[whole]);
}

export default function ({ parentElement, data, setStateValue }) {
  const part = (selector) => parentElement.querySelector(selector);
  const { picture, only, selectable, selected, timeTrue } = JSON.parse(
    new TextDecoder().decode(data),
  );
  part(".frame").hidden = !picture;
  const [view, chosen, image, canvas] = [".picture", ".chosen", "img", "canvas"].map(part);
  const timeSwitch = part(".time-true input");
  const edges = picture?.edges ?? [0, 1];
  const columns = edges.length - 1;
  const span = edges[columns] - edges[0];
  const lengths = edges.slice(1).map((edge, index) => edge - edges[index]);
  lengths.sort((a, b) => a - b);
  const isEven = lengths[columns - 1] < 1.05 * lengths[0] + 0.002;
  const isTimeTrue = () => timeSwitch.checked && !isEven;

  // A place is a share of the picture's width.
  const placeOf = (column) =>
    isTimeTrue() ? (timeAt(edges, column) - edges[0]) / span : column / columns;
  const columnOf = (place) =>
    isTimeTrue() ? columnAt(edges, edges[0] + place * span) : place * columns;
  const between = (left, right) => ({
    left: percent(placeOf(left)),
    width: percent(placeOf(right) - placeOf(left)),
  });

  const playback = connectPlayback(parentElement, {
    only: picture && only,
    placeAt: (time) => placeOf(columnAt(edges, time)),
    onMove(time) {
      view.setAttribute("aria-valuenow", Math.min(columns, Math.floor(columnAt(edges, time)) + 1));
    },
  });
  if (!picture) return playback.stop;

  // Two events can reach the server as one, so each holds all that it has not yet seen.
  function send(news) {
    view.unseen = { ...view.unseen, ...news };
    setStateValue("event", { id: Math.random(), ...view.unseen });
  }

  function mark(column) {
    view.marked = column;
    chosen.hidden = column < 0;
    Object.assign(chosen.style, between(column, column + 1));
  }

  function choose(wanted) {
    const column = Math.max(0, Math.min(columns - 1, wanted));
    playback.seek(edges[column]);
    if (!selectable) return;
    mark(column);
    send({ column });
  }

  function markButton({ start_s, end_s, label, colour }) {
    const place = between(columnAt(edges, start_s), columnAt(edges, end_s));
    const button = element("button", label, { ...place, "--colour": colour });
    button.title = `${label}: play from ${start_s.toFixed(1)} s to ${end_s.toFixed(1)} s`;
    button.onclick = () => {
      playback.seek(start_s, [start_s, end_s]);
      playback.play();
    };
    return button;
  }

  function curve({ path, colour, dashed }) {
    const line = document.createElementNS("http://www.w3.org/2000/svg", "path");
    const moved = (_, pen, x) => pen + 1000 * placeOf((x * columns) / 1000);
    line.setAttribute("d", isTimeTrue() ? path.replace(/([ML])([\d.]+)/g, moved) : path);
    line.setAttribute("stroke", colour);
    line.setAttribute("stroke-dasharray", dashed ? "6 4" : "none");
    return line;
  }

  function stretchColumns() {
    if (!isTimeTrue() || !image.complete) return;
    const width = Math.min(Math.max(view.clientWidth, 300), WIDEST_PX);
    const pen = Object.assign(canvas, { width, height: picture.rows }).getContext("2d");
    pen.imageSmoothingEnabled = false;
    for (let column = 0; column < columns; column++) {
      const [left, right] = [column, column + 1].map((each) => Math.round(width * placeOf(each)));
      const drawn = right - left > 3 ? right - left - 1 : Math.max(1, right - left);
      pen.drawImage(image, column, 0, 1, picture.rows, left, 0, drawn, picture.rows);
    }
  }

  function draw() {
    const shortOnes = isTimeTrue() ? span / lengths[columns >> 2] / columns : 1;
    const width = Math.max(picture.minWidth, Math.min(shortOnes * picture.minWidth, WIDEST_PX));
    part(".strip").style.minWidth = `${width}px`;
    view.style.height = part(".labels").style.height = `${picture.height}px`;
    view.setAttribute("aria-label", `${picture.description} Arrow keys move, space plays.`);
    view.setAttribute("aria-valuemax", columns);
    Object.assign(image, { src: picture.source, alt: picture.description, onload: stretchColumns });
    canvas.hidden = !isTimeTrue();
    const hasGaps = picture.minWidth && !isTimeTrue();
    view.style.setProperty("--column", hasGaps ? percent(1 / columns) : "0");
    part(".labels").style.gridTemplateRows = `repeat(${picture.rows}, minmax(0, 1fr))`;
    part(".labels").replaceChildren(
      ...picture.labels.map(([row, text]) => element("span", text, { "grid-row": row + 1 })),
    );
    part("svg").replaceChildren(...picture.curves.map(curve));
    part(".headings").replaceChildren(...picture.headings.map(markButton));
    part(".marks").replaceChildren(...picture.marks.map(markButton));
    mark(view.marked ?? -1);
    stretchColumns();
    playback.follow();
  }

  view.onclick = (event) => {
    const box = view.getBoundingClientRect();
    choose(Math.floor(columnOf((event.clientX - box.left) / box.width)));
  };
  view.onkeydown = (event) => {
    const now = Math.floor(columnAt(edges, playback.time()));
    const step = picture.minWidth ? 1 : Math.ceil(columns / 100);
    const moves = { ArrowLeft: now - step, ArrowRight: now + step, Home: 0, End: columns - 1 };
    if (event.key in moves) choose(moves[event.key]);
    else if (event.key === " ") playback.toggle();
    else return;
    event.preventDefault();
  };

  // One switch serves every picture on the page.
  timeSwitch.onchange = () => {
    send({ timeTrue: timeSwitch.checked });
    document.dispatchEvent(new CustomEvent("musiclib-time-true", { detail: timeSwitch.checked }));
  };
  const switchTo = ({ detail }) => {
    timeSwitch.checked = detail;
    if (view.unseen && "timeTrue" in view.unseen) view.unseen.timeTrue = detail;
    draw();
  };
  document.addEventListener("musiclib-time-true", switchTo, { signal: playback.signal });

  if (view.selected !== selected || (selected && view.columns !== columns)) {
    view.marked = (selected ?? 0) - 1;
    delete view.unseen?.column;
  }
  if (view.timeTrue !== timeTrue) timeSwitch.checked = timeTrue;
  Object.assign(view, { selected, columns, timeTrue });
  part(".time-true").hidden = isEven;
  draw();
  return playback.stop;
}
