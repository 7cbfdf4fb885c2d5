// Ties a player's playhead to the <audio> element beside it. Streamlit runs a component again
// whenever its data changes, so whatever must outlast a rerun is kept on the elements.

function pauseTheOthers(event) {
  for (const audio of document.querySelectorAll("audio")) {
    if (audio !== event.target) audio.pause();
  }
}

function element(tag, text, style = {}, className = "") {
  const made = Object.assign(document.createElement(tag), { textContent: text, className });
  for (const [name, value] of Object.entries(style)) made.style.setProperty(name, value);
  return made;
}

const percent = (share) => `${100 * share}%`;

// `placeAt` turns seconds into a share of the picture's width, and `onMove` is told the time.
// Only the stretches in `only` are played. With `playsOn`, a new sound takes over from the old.
function connectPlayback(root, { placeAt, onMove = () => {}, only = null, playsOn = false }) {
  if (!window.musiclibPlaysOneSound) {
    window.musiclibPlaysOneSound = true;
    document.addEventListener("play", pauseTheOthers, true);
  }
  const [view, scroller, playhead, loop] = [".picture", ".scroller", ".playhead", ".loop input"].map(
    (selector) => root.querySelector(selector),
  );
  const holder = root.host.closest('[class*="st-key-player-"]');
  const audio = () => holder.querySelector("audio");

  function jump(sound, time) {
    sound.currentTime = view.jumpedTo = view.time = time;
  }

  function seek(time, stretch = null) {
    view.stretch = stretch;
    if (audio()) jump(audio(), time);
  }

  // A browser may refuse, or a new sound may arrive first.
  function play() {
    view.isPlaying = true;
    audio()?.play().catch(() => {});
  }

  function pause() {
    view.isPlaying = false;
    audio()?.pause();
    onMove(0, false);
  }

  // A clicked stretch ends when the listener seeks elsewhere, or another sound is loaded.
  function leaveStretch({ type, target }) {
    if (type !== "seeking" || Math.abs(target.currentTime - view.jumpedTo) > 0.05) {
      view.stretch = null;
    }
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

  function reveal(place) {
    const x = view.clientWidth * place - scroller.scrollLeft;
    if (x < 0 || x > scroller.clientWidth - 8) scroller.scrollLeft += x - scroller.clientWidth / 8;
  }

  // Runs on every frame while the sound plays, and otherwise only when it is moved.
  function follow() {
    const sound = audio();
    if (!sound) return;
    cancelAnimationFrame(view.frame);
    if (!sound.paused) view.frame = requestAnimationFrame(follow);
    sound.loop = loop.checked;
    keepToStretches(sound);
    if (sound.readyState && !sound.paused) view.time = sound.currentTime;
    playhead.style.left = percent(placeAt(sound.currentTime));
    onMove(sound.currentTime, !sound.paused);
    // An editor's view stays where the last edit was, unless the sound is playing.
    if (!playsOn || !(sound.paused || view.isEditing)) reveal(placeAt(sound.currentTime));
  }

  // Streamlit rewinds a sound as it loads, so this waits until it has.
  function takeOver({ target }) {
    if (!playsOn || !view.isPlaying) return;
    const { time } = view;
    setTimeout(() => {
      jump(target, time < target.duration ? time : 0);
      play();
    });
  }

  view.listening?.abort();
  const listening = (view.listening = new AbortController());
  const listen = (names, action) => {
    const options = { capture: true, signal: listening.signal };
    for (const name of names) holder.addEventListener(name, action, options);
  };
  listen(["seeking", "emptied"], leaveStretch);
  listen(["play", "pause"], ({ type }) => (view.isPlaying = type === "play"));
  listen(["loadedmetadata"], takeOver);
  listen(["play", "pause", "seeking", "timeupdate", "loadedmetadata"], follow);
  loop.onchange = follow;

  return {
    seek,
    play,
    pause,
    follow,
    reveal,
    time: () => audio()?.currentTime ?? 0,
    toggle: () => (audio()?.paused ? play() : audio()?.pause()),
    signal: listening.signal,
    stop: () => listening.abort(),
  };
}
