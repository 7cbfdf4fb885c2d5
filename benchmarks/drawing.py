"""Using the Compose page's grid in Chromium, for the benchmark and the browser tests."""

from playwright.sync_api import Page

# Listens to whatever is sent to the speakers, from a pointer's press until it is not silent.
_LISTEN = """() => {
    const connect = AudioNode.prototype.connect;
    let analyser;
    AudioNode.prototype.connect = function (target) {
        if (target instanceof AudioDestinationNode) {
            connect.call(this, (analyser = new AnalyserNode(this.context, {fftSize: 2048})));
        }
        return connect.call(this, target);
    };
    addEventListener('pointerdown', ({timeStamp}) => {
        analyser = null;
        window.heard = new Promise(resolve => {
            const samples = new Float32Array(2048);
            const poll = () => {
                analyser?.getFloatTimeDomainData(samples);
                const waited = performance.now() - timeStamp;
                if (samples.some(each => Math.abs(each) > 0.01)) resolve(waited);
                else if (waited > 5000) resolve(null);
                else setTimeout(poll);
            };
            setTimeout(poll);
        });
    }, true);
}"""
_PLACE = """(view, [quarters, pitch]) => {
    const {grid} = view.editor;
    const {pickup, bars, grid: {bar}} = grid.sketch;
    const x = view.clientWidth * 24 * quarters / (pickup + bars * bar);
    const box = view.getBoundingClientRect();
    return [box.left + x, box.top + (grid.high - pitch + 0.5) * grid.rowPx];
}"""


def grid_point(page: Page, quarters: float, pitch: int) -> tuple[float, float]:
    """Where a time and a pitch lie on the screen."""
    x, y = page.get_by_role("application").evaluate(_PLACE, [quarters, pitch])
    return x, y


def listen(page: Page) -> None:
    """Wait until the page can sound a note, and prepare for ``click_to_sound_ms``."""
    page.wait_for_function("window.musiclibEditor?.sampler.samples")
    page.evaluate(_LISTEN)


def click_to_sound_ms(page: Page, quarters: float, pitch: int) -> float | None:
    """Click on the grid, and time the first audible sample of the browser's output, if any."""
    page.mouse.move(*grid_point(page, quarters, pitch))
    page.mouse.down()
    waited_ms = page.evaluate("window.heard")
    page.mouse.up()
    return waited_ms
