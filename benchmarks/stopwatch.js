// Times the page's answer to the next key press, click or upload, by the browser's own clock.
// `window.answer` then gives the seconds until the result is painted, and until it can be played.

(patience_ms) => {
  const STEADY_MS = 250; // a result that changes again within this was not yet the result
  const all = (selector) => [...document.querySelectorAll(`[data-testid=stMain] ${selector}`)];
  const app = document.querySelector("[data-test-script-state]");
  const isRunning = () => app.dataset.testScriptState !== "notRunning";
  const isDrawn = () =>
    !isRunning() &&
    !document.querySelector('[data-stale="true"], [data-testid="stSkeleton"]') &&
    all("img").every((image) => image.complete) &&
    all("[data-testid=stPlotlyChart]").every((chart) => chart.querySelector(".main-svg"));
  const text = () =>
    String(all(":is([data-testid=stMarkdown], [data-testid=stHtml])").map((e) => e.textContent));
  const result = () =>
    JSON.stringify([
      all(".js-plotly-plot").map((chart) => chart.data),
      all("img").map(({ src }) => src.length),
      all("[data-testid^=stBidiComponent]").map(({ shadowRoot }) => [
        shadowRoot?.querySelector("img")?.src,
        shadowRoot?.querySelectorAll("*").length,
      ]),
      text(),
    ]);
  const canPlay = () => all("audio").every((audio) => audio.readyState > 0);
  const painted = () => new Promise((then) => requestAnimationFrame(() => setTimeout(then)));

  let start = null;
  let hasRun = false;
  const [armed, textBefore] = [performance.now(), text()];
  for (const name of ["pointerdown", "keydown", "change"]) {
    addEventListener(name, (event) => (start ??= event.timeStamp), { capture: true, once: true });
  }
  const watcher = new MutationObserver(() => (hasRun = true));
  watcher.observe(app, { attributeFilter: ["data-test-script-state"] });

  window.answer = (async () => {
    let [last, shown, playable] = [null, null, null];
    while (performance.now() < armed + patience_ms) {
      hasRun ||= text() !== textBefore; // a very quick run is never shown as running
      if (!hasRun || !isDrawn()) {
        last = null;
        await new Promise((then) => setTimeout(then));
        continue;
      }
      const found = result();
      await painted();
      const now = performance.now();
      if (found !== last) [last, shown, playable] = [found, now, null];
      if (canPlay()) playable ??= now;
      if (playable && now > shown + STEADY_MS) {
        watcher.disconnect();
        return [shown, playable].map((time) => (time - (start ?? armed)) / 1000);
      }
    }
    return null;
  })();
}
