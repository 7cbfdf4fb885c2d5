// The player as an editor: a grid to draw on, its tools, and the chords under it.

function mountEditor(root) {
  const grid = new Grid(root);
  const { part } = grid;
  // These outlast a visit to another page, and so does the history of edits.
  const { draft, sampler } = (window.musiclibEditor ??= { draft: new Draft(), sampler: new Sampler() });
  draft.sent = 0;
  const editor = { grid, draft, sampler, cursor: { tick: 0, pitch: 69 } };
  editor.hear = (pitch) => sampler.play(pitch);
  editor.say = (text) => (part(".spoken").textContent = text);
  editor.playback = () => editor.connection;

  editor.draw = () => {
    if (grid.view.isEditing) return;
    const { sketch, selection, past, future } = draft;
    grid.draw(sketch, selection);
    part(".undo").disabled = !past.length;
    part(".redo").disabled = !future.length;
    part(".play").disabled = part(".clear").disabled = !sketch.notes.length;
    part(".shorter").disabled = sketch.bars <= 1;
    part(".longer").disabled = sketch.bars >= sketch.grid.mostBars;
  };

  function resize(by) {
    draft.edit(withBars(draft.sketch, draft.sketch.bars + by));
    editor.connection.reveal(1);
  }

  part(".play").onclick = () => editor.connection.toggle();
  part(".undo").onclick = draft.undo;
  part(".redo").onclick = draft.redo;
  part(".clear").onclick = () => draft.edit({ ...draft.sketch, notes: [], pins: [] });
  part(".shorter").onclick = () => resize(-1);
  part(".longer").onclick = () => resize(1);
  part(".snap").onchange = editor.draw;
  for (const listen of [listenToPointer, listenToKeys, listenToRuler]) listen(editor);
  return editor;
}

// Each chord is a menu, from which it or another is pinned.
function chordMenu({ grid, draft }, { tick, length, pinTick, text, isPinned, isRepeated, options }) {
  const kind = `chord ${isPinned ? "pinned" : isRepeated ? "repeated" : ""}`;
  const box = element("div", text, grid.span(tick, length), kind);
  box.classList.toggle("long", text.length > 4);
  const menu = element("select", "");
  menu.ariaLabel = box.title = `${text} in bar ${grid.barAt(tick)}: pin a chord`;
  menu.append(new Option("Not pinned", ""), ...options.map(([name, shown]) => new Option(shown, name)));
  menu.selectedIndex = Number(isPinned);
  menu.onchange = () => {
    const pins = draft.sketch.pins.filter(([at]) => at < tick || at >= tick + length);
    if (menu.value) pins.push([pinTick, menu.value]);
    draft.edit({ ...draft.sketch, pins: pins.sort((one, other) => one[0] - other[0]) });
  };
  box.append(menu);
  return box;
}

function drawChords(editor, chords) {
  const row = editor.grid.part(".chords");
  const shown = [chords, lengthOf(editor.draft.sketch)];
  if (isSame(shown, row.shown)) return;
  const focused = [...row.children].findIndex((box) => box.matches(":focus-within"));
  row.shown = shown;
  row.replaceChildren(...chords.map((chord) => chordMenu(editor, chord)));
  row.children[focused]?.querySelector("select").focus();
}

function undoByKey(draft, event) {
  const key = event.key?.toLowerCase();
  const isTyping = event.target.matches?.("input, textarea");
  if (isTyping || !(event.ctrlKey || event.metaKey) || !["z", "y"].includes(key)) return;
  event.preventDefault();
  if (key === "y" || event.shiftKey) draft.redo();
  else draft.undo();
}

// The samples are in a hidden <audio> element, which Streamlit may add a moment later.
function loadSamples(sampler, layout, signal) {
  const load = () => sampler.load(document.querySelector(".st-key-unseen-samples audio")?.src, layout);
  const watcher = new MutationObserver(load);
  watcher.observe(document.body, { subtree: true, childList: true, attributeFilter: ["src"] });
  signal.addEventListener("abort", () => watcher.disconnect());
  load();
}

export default function ({ parentElement, data, setStateValue }) {
  const page = JSON.parse(new TextDecoder().decode(data));
  const view = parentElement.querySelector(".picture");
  const editor = (view.editor ??= mountEditor(parentElement));
  const { grid, draft } = editor;
  draft.send = (event) => {
    setStateValue("event", event);
    editor.draw();
  };
  draft.receive(page);
  if (draft.isSaved) grid.voices = page.voices;
  editor.draw();
  if (draft.isSaved) drawChords(editor, page.chords);

  const ticksAt = (seconds) => seconds / draft.sketch.grid.tick_s;
  const playback = (editor.connection = connectPlayback(parentElement, {
    playsOn: true,
    placeAt: (time) => Math.min(1, ticksAt(time) / lengthOf(draft.sketch)),
    onMove(time, isPlaying) {
      const [button, label] = [grid.part(".play"), isPlaying ? "❚❚ Pause" : "▶ Play"];
      if (button.textContent !== label) button.textContent = label;
      grid.lightNoteAt(isPlaying && !view.isEditing ? ticksAt(time) : -1);
    },
  }));
  if (!draft.sketch.notes.length) playback.pause();
  if (editor.cue !== undefined && page.cue && page.cue.number !== editor.cue) {
    playback.seek(page.cue.start_s);
    playback.play();
  }
  editor.cue = page.cue?.number ?? 0;
  playback.follow();

  const { signal } = playback;
  document.addEventListener("keydown", (event) => undoByKey(draft, event), { signal });
  holdDownloads(editor, () => draft.isSaved, signal);
  loadSamples(editor.sampler, page.samples, signal);
  return playback.stop;
}
