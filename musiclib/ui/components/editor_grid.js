// Drawing a sketch on the grid, where width is time, and finding what lies under a pointer.

const VOICE_COLOURS = ["#5fd0a0", "#c79bff", "#ff8f9c"];
const LEAST_ROWS = 22;
const [LOWEST_PITCH, HIGHEST_PITCH] = [0, 127];
const VOICES_PX = 64; // for the added voices that lie under the tune's rows

class Grid {
  low = null;
  voices = [];

  constructor(root) {
    this.part = (selector) => root.querySelector(selector);
    this.view = this.part(".picture");
    this.isTouched = matchMedia("(pointer: coarse)").matches;
    new ResizeObserver(() => this.sketch && this.#drawLines()).observe(this.view);
  }

  get snap() {
    return Number(this.part(".snap").value);
  }

  name(pitch) {
    const name = this.sketch.grid.names[pitch % 12];
    const natural = pitch - name.split("♯").length + name.split("♭").length;
    return name + (Math.floor(natural / 12) - 1);
  }

  // The start of the grid's cell, or with `unit` of its beat, that holds a tick.
  floor(tick, unit = this.snap) {
    const { pickup, grid } = this.sketch;
    const downbeat = pickup + Math.floor((tick - pickup) / grid.bar) * grid.bar;
    return Math.max(0, downbeat + Math.floor((tick - downbeat) / unit) * unit);
  }

  // A new note lasts to the end of its beat, or until the next note.
  newLength(onset) {
    const { pickup, grid, notes } = this.sketch;
    const toBeat = grid.beat - ((((onset - pickup) % grid.beat) + grid.beat) % grid.beat);
    const next = notes.find(([on]) => on > onset)?.[0] ?? Infinity;
    return Math.min(toBeat, next - onset);
  }

  barAt(tick) {
    return Math.floor((tick - this.sketch.pickup) / this.sketch.grid.bar) + 1;
  }

  barStart(bar) {
    return Math.max(0, this.sketch.pickup + (bar - 1) * this.sketch.grid.bar);
  }

  pointAt({ clientX, clientY }) {
    const box = this.view.getBoundingClientRect();
    const total = lengthOf(this.sketch);
    const row = Math.floor((clientY - box.top) / this.rowPx);
    return {
      tick: clamp((total * (clientX - box.left)) / box.width, 0, total - 0.01),
      pitch: clamp(this.high - row, LOWEST_PITCH, HIGHEST_PITCH),
    };
  }

  draw(sketch, selection) {
    this.sketch = sketch;
    this.#chooseRows();
    const { beat, scale, tonic } = sketch.grid;
    const beatPx = Math.max(32, ((this.isTouched ? 26 : 12) * beat) / this.snap);
    this.part(".strip").style.minWidth = `${(beatPx * lengthOf(sketch)) / beat}px`;
    const rows = this.high - this.low + 1;
    this.rowPx = Math.max(this.isTouched ? 18 : 10, Math.floor(286 / rows));
    this.lowestVoice = Math.min(this.low - 1, ...this.voices.map(([, , pitch]) => pitch));
    this.view.style.height = `${rows * this.rowPx + (this.voices.length ? VOICES_PX : 0)}px`;

    const pitches = Array.from({ length: rows }, (_, row) => this.high - row);
    const inKey = pitches.filter((pitch) => scale.includes(pitch % 12));
    const kind = (pitch) => (pitch % 12 === tonic ? "tonic" : "");
    const label = (pitch) => {
      const top = `${(this.high - pitch + 0.5) * this.rowPx}px`;
      return element("span", this.name(pitch), { top }, kind(pitch));
    };
    const voice = ([on, length, pitch, part]) => {
      const margin = pitch < this.low ? 0 : this.rowPx / 2 - 2;
      const look = { height: "4px", "margin-top": `${margin}px`, "--colour": VOICE_COLOURS[part] };
      return element("div", "", { ...this.#box(on, length, pitch), ...look });
    };
    const row = (pitch) => element("div", "", this.#row(pitch), kind(pitch));
    this.part(".rows").replaceChildren(...inKey.map(row));
    this.part(".labels").replaceChildren(...inKey.map(label));
    this.part(".voices").replaceChildren(...this.voices.map(voice));
    this.#drawLines();
    this.#drawRuler();
    this.drawSelection(selection);
    this.drawNotes(sketch.notes);
  }

  drawNotes(notes) {
    const drawn = ([on, length, pitch, isModels]) =>
      element("div", "", this.#box(on, length, pitch), isModels ? "note model" : "note");
    this.part(".tune").replaceChildren(...notes.map(drawn));
  }

  drawCursor(tick, length, pitch) {
    Object.assign(this.part(".cursor").style, this.#box(tick, length, pitch));
  }

  drawSelection(selection) {
    const [first, last] = selection ?? [];
    for (const button of this.part(".ruler").children) {
      button.ariaPressed = first <= button.bar && button.bar <= last;
    }
    this.part(".selection").hidden = !selection;
    const place = this.span(this.barStart(first), this.barStart(last + 1) - this.barStart(first));
    Object.assign(this.part(".selection").style, place);
  }

  lightNoteAt(tick) {
    const lit = this.part(".tune").children[this.sketch.notes.indexOf(noteAt(this.sketch, tick))];
    if (lit !== this.lit) this.lit?.classList.remove("sounding");
    (this.lit = lit)?.classList.add("sounding");
  }

  span(tick, length) {
    const total = lengthOf(this.sketch);
    return { left: percent(tick / total), width: percent(length / total) };
  }

  // The rows stay as they are for as long as the tune has a spare one above and below it.
  #chooseRows() {
    const pitches = this.sketch.notes.map(([, , pitch]) => pitch);
    if (!pitches.length && this.low !== null) return;
    const [low, high] = pitches.length ? [Math.min(...pitches), Math.max(...pitches)] : [70, 70];
    const isRoomy = this.high - this.low > Math.max(high - low, LEAST_ROWS) + 12;
    if (this.low !== null && this.low < low && high < this.high && !isRoomy) return;
    const isNear = this.low !== null && this.low < high && low < this.high && !isRoomy;
    const spare = Math.max(2, Math.ceil((LEAST_ROWS - 1 - (high - low)) / 2));
    this.low = Math.max(LOWEST_PITCH, isNear ? Math.min(this.low, low - 2) : low - spare);
    this.high = Math.min(HIGHEST_PITCH, isNear ? Math.max(this.high, high + 2) : high + spare);
  }

  #row(pitch) {
    const top = (this.high - Math.max(pitch, this.low - 1)) * this.rowPx;
    if (pitch >= this.low) return { top: `${top}px`, height: `${this.rowPx}px` };
    const step = (VOICES_PX - 6) / (this.low - this.lowestVoice);
    return { top: `${top + 2 + (this.low - 1 - pitch) * step}px`, height: "4px" };
  }

  #box(tick, length, pitch) {
    return { ...this.span(tick, length), ...this.#row(pitch) };
  }

  #drawLines() {
    const { pickup, grid } = this.sketch;
    const tickPx = this.view.getBoundingClientRect().width / lengthOf(this.sketch);
    const ticks = { pickup, bar: grid.bar, beat: grid.beat, snap: this.snap };
    for (const [name, value] of Object.entries(ticks)) {
      this.view.style.setProperty(`--${name}`, `${value * tickPx}px`);
    }
  }

  // The buttons are kept, so that one which has the focus keeps it.
  #drawRuler() {
    const ruler = this.part(".ruler");
    const first = this.barAt(0);
    const count = this.sketch.bars + 1 - first;
    while (ruler.children.length > count) ruler.lastChild.remove();
    while (ruler.children.length < count) ruler.append(element("button", ""));
    [...ruler.children].forEach((button, index) => {
      const bar = first + index;
      Object.assign(button, { bar, textContent: bar, ariaLabel: `Bar ${bar}` });
      const start = this.barStart(bar);
      Object.assign(button.style, this.span(start, this.barStart(bar + 1) - start));
    });
  }
}
