"""Make the Vocals page's example: our piano, and a synthetic voice that sings in known places.

eSpeak NG, which must be installed, says each syllable, and a vocoder holds it on its note. Neither
this clip nor that voice is in any training data.
"""

import subprocess

import numpy as np

from musiclib.audio.decode import decode
from musiclib.audio.encode import encode
from musiclib.audio.synth import SAMPLE_RATE, synthesize
from musiclib.files import PACKAGE_DATA, replace_file
from musiclib.score.model import Score
from musiclib.vocals.labels import write_labels
from musiclib.vocals.timeline import Segment, Timeline

Note = tuple[float, float, int]

_TEMPO_BPM = 120
_QUARTER_S = 60 / _TEMPO_BPM
_WINDOW, _HOP = 512, 128

# "Twinkle, twinkle, little star", in lines of two bars: pitches, and a chord's root each half bar.
_TWINKLE = (60, 60, 67, 67, 69, 69, 67), (48, 48, 53, 48)
_WONDER = (65, 65, 64, 64, 62, 62, 60), (53, 48, 43, 48)
_FILL = (67, 64), (48,)  # A pause short enough for the page's smoothing slider to close.
_ABOVE = (67, 67, 65, 65, 64, 64, 62), (48, 53, 48, 43)
# Where there are no words, in eSpeak's phonemes, the piano has the tune.
_LINES = (
    (_WONDER, ""),
    (_TWINKLE, "tw'IN k'@L tw'IN k'@L l'I t'@L st'A:r"),
    (_FILL, ""),
    (_WONDER, "h'aU 'aI w'Vn d'3: w'0t j'u: 'A:r"),
    (_ABOVE, ""),
    (_ABOVE, ""),
    (_TWINKLE, "tw'IN k'@L tw'IN k'@L l'I t'@L st'A:r"),
    (_FILL, ""),
    (_WONDER, "h'aU 'aI w'Vn d'3: w'0t j'u: 'A:r"),
    (_WONDER, ""),
)


def sing(phonemes: str, pitch: int, length_s: float, random: np.random.Generator) -> np.ndarray:
    """One syllable: its spoken spectrum, with the vowel drawn out, over a note with vibrato."""
    import librosa

    command = ["espeak-ng", "-v", "en-us", "-p", "25", "--stdout", f"[[{phonemes}]]"]
    spoken = decode(subprocess.run(command, check=True, capture_output=True).stdout, SAMPLE_RATE)
    spoken = librosa.effects.trim(spoken, top_db=35, frame_length=_WINDOW, hop_length=_HOP)[0]
    power = np.abs(librosa.stft(spoken, n_fft=_WINDOW, hop_length=_HOP)) ** 2
    power = np.apply_along_axis(np.convolve, 0, power, np.hanning(7), "same")  # Blurs its pitch.
    low = power[: _WINDOW // 16].sum(axis=0)
    voiced = low / (power.sum(axis=0) + 1e-9) > 0.4

    time_s = np.arange(int(length_s * SAMPLE_RATE)) / SAMPLE_RATE
    vibrato = 0.35 * np.minimum(time_s / 0.3, 1) * np.sin(2 * np.pi * 5.5 * time_s)
    hz = librosa.midi_to_hz(pitch + vibrato - np.exp(-time_s / 0.06))
    phase = 2 * np.pi * hz.cumsum() / SAMPLE_RATE
    harmonics = np.arange(1, int(0.45 * SAMPLE_RATE / hz.max()))
    buzz = np.sin(harmonics[:, None] * phase).sum(axis=0)
    sources = np.stack([buzz / buzz.std(), random.standard_normal(len(buzz))])
    buzz, hiss = librosa.stft(sources, n_fft=_WINDOW, hop_length=_HOP)

    frames = buzz.shape[1]
    holds = 1 + max(frames - len(low), 0) * low**2 / (low**2).sum()
    heard = np.searchsorted(holds.cumsum(), np.linspace(0, holds.sum() - 0.01, frames))
    spectrum = np.sqrt(power[:, heard]) * np.where(voiced[heard], buzz + 0.05 * hiss, hiss)
    sung = librosa.istft(spectrum, hop_length=_HOP, length=len(time_s))
    return sung / sung.std() * np.minimum(1, np.minimum(time_s, time_s[::-1]) / 0.01)


def main() -> None:
    random = np.random.default_rng(0)
    notes: list[Note] = []
    syllables: list[tuple[Note, str]] = []
    sung = []
    end = 0
    for (pitches, roots), words in _LINES:
        start, end = end, end + 2 * len(roots)
        for half, root in enumerate(roots):
            notes += [(start + 2 * half, 2.0, root - 12)]
            notes += [
                (start + 2 * half + n / 2, 0.5, root + up) for n, up in enumerate((0, 7, 12, 7))
            ]
        tune = [(start + n, 1.0 if n < 6 else 2.0, pitch) for n, pitch in enumerate(pitches)]
        if words:
            syllables += zip(tune, words.split(), strict=True)
            sung.append(Segment(start * _QUARTER_S, end * _QUARTER_S, "vocal"))
        else:
            notes += [(onset, duration, pitch + 12) for onset, duration, pitch in tune]
    sound = synthesize(Score.from_notes(notes, tempo_bpm=_TEMPO_BPM))
    level = 1.2 * sound.std()
    for (onset, duration, pitch), phonemes in syllables:
        syllable = sing(phonemes, pitch - 12, duration * _QUARTER_S, random)
        first = int(onset * _QUARTER_S * SAMPLE_RATE)
        sound[first : first + len(syllable)] += level * syllable
    sound *= 0.95 / np.abs(sound).max()
    replace_file(PACKAGE_DATA / "vocal_example.mp3", encode(sound, SAMPLE_RATE, ".mp3"))
    length_s = len(sound) / SAMPLE_RATE
    truth = Timeline(length_s, (Segment(0, length_s, "instrumental"),)).corrected(*sung)
    write_labels(truth, PACKAGE_DATA / "vocal_example.txt")


if __name__ == "__main__":
    main()
