// Sounding a note at once, from samples of the page's instrument that are fetched beforehand.

const PREVIEW_S = 0.45;

class Sampler {
  context = new AudioContext({ latencyHint: "interactive" });

  // The file at `url` holds each of `pitches` in turn, `spacing_s` apart.
  async load(url, { pitches, spacing_s }) {
    if (!url || url === this.url) return;
    this.url = url;
    try {
      const buffer = await this.context.decodeAudioData(await (await fetch(url)).arrayBuffer());
      // An MP3 starts with a little silence, which would be heard as delay.
      const first = buffer.getChannelData(0).findIndex((sample) => Math.abs(sample) > 0.002);
      const lead_s = Math.min(first / buffer.sampleRate, 0.06);
      if (url === this.url) this.samples = { buffer, pitches, spacing_s, lead_s };
    } catch {
      this.url = null; // to try again at the next rerun
    }
  }

  play(pitch) {
    if (!this.samples) return;
    const { context } = this;
    const { buffer, pitches, spacing_s, lead_s } = this.samples;
    const distances = pitches.map((each) => Math.abs(each - pitch));
    const nearest = distances.indexOf(Math.min(...distances));
    const playbackRate = 2 ** ((pitch - pitches[nearest]) / 12);
    const source = new AudioBufferSourceNode(context, { buffer, playbackRate });
    context.resume();
    this.volume?.gain.setTargetAtTime(0, context.currentTime, 0.02);
    this.volume = new GainNode(context, { gain: 0.8 });
    this.volume.gain.setTargetAtTime(0, context.currentTime + PREVIEW_S, 0.05);
    source.connect(this.volume).connect(context.destination);
    source.start(0, lead_s + nearest * spacing_s, 0.9 * spacing_s);
  }
}
