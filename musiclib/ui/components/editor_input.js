// What the mouse, a finger and the keyboard do on the grid and its ruler.

const DRAG_PX = 5; // a pointer that moves less than this has clicked

// A click adds or erases. A drag draws a long note, or moves one, or by its end lengthens it.
function listenToPointer({ grid, draft, hear, cursor, draw }) {
  const { view } = grid;
  let drag = null;

  function dragged({ tick, pitch }) {
    const { base, note, from, kind } = drag;
    const [onset, length, ownPitch] = note;
    if (kind !== "move") {
      const end = grid.floor(tick) + grid.snap;
      return withNote(base, onset, Math.max(end - onset, Math.min(grid.snap, length)), ownPitch);
    }
    const shift = grid.snap * Math.round((tick - from.tick) / grid.snap);
    const newPitch = clamp(pitch, grid.low, grid.high);
    if (newPitch !== drag.heard) hear((drag.heard = newPitch));
    return withNote(base, clamp(onset + shift, 0, lengthOf(base) - length), length, newPitch);
  }

  view.onpointerdown = (event) => {
    const from = grid.pointAt(event);
    if (event.button || !event.isPrimary || from.pitch < grid.low) return;
    const { sketch } = draft;
    const under = noteAt(sketch, from.tick);
    if (under?.[2] === from.pitch) {
      const toEndPx = ((under[0] + under[1] - from.tick) * view.clientWidth) / lengthOf(sketch);
      const share = (under[0] + under[1] - from.tick) / under[1];
      const isAtEnd = grid.isTouched ? share < 0.4 : share < 0.35 && toEndPx < 14;
      const base = without(sketch, under);
      drag = { base, note: under, kind: isAtEnd ? "lengthen" : "move", result: base };
    } else {
      const onset = grid.floor(from.tick);
      const note = [onset, grid.newLength(onset), from.pitch];
      drag = { base: sketch, note, kind: "add", result: withNote(sketch, ...note) };
    }
    Object.assign(drag, { from, start: event, heard: from.pitch });
    // A finger on an empty cell may be about to scroll, so it is answered when it lifts.
    drag.isSilent = drag.kind === "add" && event.pointerType === "touch";
    if (!drag.isSilent) hear(from.pitch);
    if (drag.kind === "add" && !drag.isSilent) grid.drawNotes(drag.result.notes);
    Object.assign(cursor, { tick: drag.note[0], pitch: from.pitch });
    view.classList.remove("typing", "hovering");
    view.setPointerCapture(event.pointerId);
    view.isEditing = true;
  };

  view.onpointermove = (event) => {
    const point = grid.pointAt(event);
    if (!drag) {
      const isFree = point.pitch >= grid.low && noteAt(draft.sketch, point.tick)?.[2] !== point.pitch;
      view.classList.toggle("hovering", isFree && event.pointerType === "mouse");
      view.classList.remove("typing");
      const onset = grid.floor(point.tick);
      return grid.drawCursor(onset, grid.newLength(onset), point.pitch);
    }
    const { clientX, clientY, pointerId } = drag.start;
    drag.hasMoved ||= Math.hypot(event.clientX - clientX, event.clientY - clientY) > DRAG_PX;
    if (event.pointerId !== pointerId || !drag.hasMoved || drag.isSilent) return;
    drag.result = dragged(point);
    grid.drawNotes(drag.result.notes);
  };

  view.onpointerup = view.onpointercancel = ({ type, pointerId }) => {
    if (pointerId !== drag?.start.pointerId) return;
    const { result, isSilent, heard } = drag;
    drag = view.isEditing = null;
    if (type === "pointerup") {
      if (isSilent) hear(heard);
      draft.edit(result);
    }
    draw();
  };
  view.onpointerleave = () => view.classList.remove("hovering");
}

function listenToKeys({ grid, draft, hear, say, cursor, playback }) {
  const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, 1], ArrowDown: [0, -1] };

  function add() {
    const length = grid.newLength(cursor.tick);
    draft.edit(withNote(draft.sketch, cursor.tick, length, cursor.pitch));
    hear(cursor.pitch);
    return length;
  }

  // The nearest note of the key that has this letter.
  function type(letter) {
    const { names, scale } = draft.sketch.grid;
    const wanted = scale.find((each) => names[each][0] === letter);
    cursor.pitch += ((((wanted - cursor.pitch + 6) % 12) + 12) % 12) - 6;
    cursor.pitch = clamp(cursor.pitch, LOWEST_PITCH, HIGHEST_PITCH);
    const next = cursor.tick + add();
    if (next < lengthOf(draft.sketch)) cursor.tick = next;
  }

  function changeNote(note, [across, up], isLength) {
    const base = without(draft.sketch, note);
    let [onset, length, pitch] = note;
    if (isLength && across) length = Math.max(length + across * grid.snap, Math.min(length, grid.snap));
    else onset = clamp(onset + across * grid.snap, 0, lengthOf(base) - length);
    pitch = clamp(pitch + up, LOWEST_PITCH, HIGHEST_PITCH);
    draft.edit(withNote(base, onset, length, pitch));
    Object.assign(cursor, { tick: onset, pitch });
    hear(pitch);
  }

  function moveCursor([across, up]) {
    const tick = across < 0 ? cursor.tick - 1 : cursor.tick + across * grid.snap;
    if (across) cursor.tick = grid.floor(clamp(tick, 0, lengthOf(draft.sketch) - 1));
    cursor.pitch = clamp(cursor.pitch + up, grid.low, grid.high);
    if (up) hear(cursor.pitch);
  }

  // Returns whether the key meant anything.
  function act({ key, shiftKey, altKey, ctrlKey, metaKey }) {
    const note = noteAt(draft.sketch, cursor.tick);
    const isModified = altKey || ctrlKey || metaKey;
    if (key in ARROWS && (shiftKey || isModified)) note && changeNote(note, ARROWS[key], shiftKey);
    else if (key in ARROWS) moveCursor(ARROWS[key]);
    else if (isModified) return false;
    else if (key === "Enter" && note?.[2] !== cursor.pitch) add();
    else if (["Enter", "Delete", "Backspace"].includes(key)) draft.edit(without(draft.sketch, note));
    else if (/^[a-g]$/i.test(key)) type(key.toUpperCase());
    else if (key === "Home") cursor.tick = 0;
    else if (key === "End") cursor.tick = grid.floor(lengthOf(draft.sketch) - 1);
    else if (key === " ") playback().toggle();
    else return false;
    return true;
  }

  function showCursor() {
    cursor.tick = Math.min(cursor.tick, grid.floor(lengthOf(draft.sketch) - 1));
    cursor.pitch = clamp(cursor.pitch, grid.low, grid.high);
    grid.view.classList.add("typing");
    grid.view.classList.remove("hovering");
    grid.drawCursor(cursor.tick, grid.snap, cursor.pitch);
    playback().reveal(cursor.tick / lengthOf(draft.sketch));
    const bar = grid.barAt(cursor.tick);
    const beat = 1 + (cursor.tick - grid.barStart(bar)) / draft.sketch.grid.beat;
    const note = noteAt(draft.sketch, cursor.tick);
    const there = note ? `the tune has ${grid.name(note[2])}` : "a rest";
    say(`${grid.name(cursor.pitch)}, bar ${bar}, beat ${Number(beat.toFixed(2))}: ${there}.`);
  }

  grid.view.onfocus = () => grid.view.matches(":focus-visible") && showCursor();
  grid.view.onkeydown = (event) => {
    if (!act(event)) return;
    event.preventDefault();
    event.stopPropagation(); // Streamlit has its own uses for some letters.
    showCursor();
  };
}

// A click or a drag on the bar numbers selects bars, and a second click on a lone bar clears it.
function listenToRuler({ grid, draft }) {
  const ruler = grid.part(".ruler");
  const range = (...bars) => [Math.min(...bars), Math.max(...bars)];
  const barOf = (event) => grid.barAt(grid.pointAt(event).tick);
  let anchor = null;

  function select(first, last, { shiftKey }) {
    const wanted = range(first, last, ...((shiftKey && draft.selection) || []));
    draft.select(first === last && isSame(wanted, draft.selection) ? null : wanted);
  }

  ruler.onpointerdown = (event) => {
    if (event.button) return;
    anchor = barOf(event);
    ruler.setPointerCapture(event.pointerId);
  };
  ruler.onpointermove = (event) => anchor !== null && grid.drawSelection(range(anchor, barOf(event)));
  ruler.onpointerup = ruler.onpointercancel = (event) => {
    if (anchor !== null && event.type === "pointerup") select(anchor, barOf(event), event);
    anchor = null;
    grid.drawSelection(draft.selection);
  };
  ruler.onclick = (event) => {
    const { bar } = event.target;
    if (!event.detail && bar !== undefined) select(bar, bar, event); // by the keyboard
  };
}
