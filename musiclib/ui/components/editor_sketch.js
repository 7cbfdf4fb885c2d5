// The tune as the browser holds it: its edits, their history, and their way to the server.
// A note is [onset, length, pitch, isModels], with times in ticks. Sketches are never changed.

const MOST_UNDO_STEPS = 200;

const lengthOf = (sketch) => sketch.pickup + sketch.bars * sketch.grid.bar;
const isSame = (one, other) => JSON.stringify(one) === JSON.stringify(other);
const noteAt = (sketch, tick) => sketch.notes.find(([on, length]) => on <= tick && tick < on + length);
const without = (sketch, note) => ({ ...sketch, notes: sketch.notes.filter((each) => each !== note) });
const clamp = (value, low, high) => Math.max(low, Math.min(value, high));

// The notes with a stretch of time silenced. One that spans it keeps only its start.
function silenced(notes, start, end) {
  return notes.flatMap((note) => {
    const [on, length, ...rest] = note;
    if (on + length <= start || on >= end) return [note];
    if (on < start) return [[on, start - on, ...rest]];
    return on + length > end ? [[end, on + length - end, ...rest]] : [];
  });
}

// A tune has one note at a time, so a new note displaces whatever it covers.
function withNote(sketch, onset, length, pitch) {
  const fitted = Math.min(length, lengthOf(sketch) - onset);
  const notes = [...silenced(sketch.notes, onset, onset + fitted), [onset, fitted, pitch, 0]];
  return { ...sketch, notes: notes.sort((one, other) => one[0] - other[0]) };
}

function withBars(sketch, bars) {
  const end = lengthOf({ ...sketch, bars });
  const pins = sketch.pins.filter(([tick]) => tick < end);
  return { ...sketch, bars, pins, notes: silenced(sketch.notes, end, Infinity) };
}

class Draft {
  sketch = null;
  selection = null; // the first and the last bar
  past = [];
  future = [];
  sent = 0;
  answered = 0;

  get isSaved() {
    return this.answered >= this.sent;
  }

  // The server's sketch counts only once it has seen every edit. Its own changes can be undone.
  receive({ sketch, selection, answered }) {
    const isNewSession = answered < this.answered && answered < this.sent;
    this.answered = answered;
    if (isNewSession) this.save();
    if (!this.isSaved) return;
    this.sent = answered;
    this.selection = selection;
    this.#change(sketch);
  }

  edit(sketch) {
    if (this.#change(sketch)) this.save();
  }

  select(selection) {
    this.selection = selection;
    this.save();
  }

  undo = () => this.#travel(this.past, this.future);
  redo = () => this.#travel(this.future, this.past);

  // Every event holds the whole sketch, so nothing is lost if two reach the server as one.
  save() {
    const { sketch, selection } = this;
    this.send({ id: Math.random(), number: ++this.sent, sketch, selection });
  }

  #change(sketch) {
    if (isSame(sketch, this.sketch)) return false;
    if (this.sketch) this.past = [...this.past.slice(-MOST_UNDO_STEPS), this.sketch];
    Object.assign(this, { sketch, future: [] });
    return true;
  }

  #travel(from, to) {
    if (!from.length) return;
    to.push(this.sketch);
    this.sketch = from.pop();
    this.save();
  }
}
