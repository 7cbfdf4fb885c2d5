"""Playing a score on sampled instruments, from the SoundFont that comes with pretty_midi."""

import io
from contextlib import redirect_stdout
from functools import cache
from types import ModuleType

import numpy as np
from numpy.typing import NDArray

from musiclib.errors import MusiclibError
from musiclib.files import installed_folder
from musiclib.limits import COMMAND_LIMITS
from musiclib.score.model import Ints, Score

SAMPLE_RATE = 22_050

# Each instrument's General MIDI program.
INSTRUMENTS = {
    "Piano": 0,
    "Harpsichord": 6,
    "Music box": 10,
    "Marimba": 12,
    "Organ": 19,
    "Guitar": 24,
    "Violin": 40,
    "Harp": 46,
    "Strings": 48,
    "Clarinet": 71,
    "Flute": 73,
}

_PEAK = 0.95
_VELOCITY = 80
_RELEASE_SAMPLES = SAMPLE_RATE // 2  # the last note dies away


def midi_program(instrument: str) -> int:
    """The General MIDI program of one of ``INSTRUMENTS``, in any letter case."""
    if instrument.capitalize() not in INSTRUMENTS:
        raise MusiclibError(f"The instrument must be one of {', '.join(INSTRUMENTS)}.")
    return INSTRUMENTS[instrument.capitalize()]


def synthesize(score: Score, *, instrument: str = "Piano") -> NDArray[np.float32]:
    """Mono samples at ``SAMPLE_RATE``, peaking just under full scale.

    FluidSynth plays them where its library is installed, and symusic elsewhere.
    """
    program = midi_program(instrument)
    if score.seconds(score.length_quarters) > COMMAND_LIMITS.audio_s:
        hours = COMMAND_LIMITS.audio_s // 3600
        raise MusiclibError(f"This music would play for longer than the limit of {hours} hours.")
    times_s = score.seconds([score.onset_quarters, score.end_quarters])
    starts, ends = np.round(times_s * SAMPLE_RATE).astype(np.int64)
    sound = np.zeros(ends.max(initial=0) + _RELEASE_SAMPLES, np.float32)
    play = _play_with_fluidsynth if _fluidsynth() else _play_with_symusic
    play(sound, starts, np.maximum(ends, starts + 1), score.pitch, program)
    sound *= _PEAK / max(sound.max(), -sound.min(), 1e-3)
    return sound


def _soundfont() -> str:
    return str(installed_folder("pretty_midi") / "TimGM6mb.sf2")


@cache
def _fluidsynth() -> ModuleType | None:
    try:
        with redirect_stdout(io.StringIO()):  # it reports where it found the library
            import fluidsynth
    except (ImportError, OSError):
        return None
    return fluidsynth


def _play_with_fluidsynth(
    sound: NDArray, starts: Ints, ends: Ints, pitch: Ints, program: int
) -> None:
    import fluidsynth

    settings = {
        "synth.chorus.active": 0,
        "synth.reverb.active": 0,
        "synth.lock-memory": 0,
        "synth.dynamic-sample-loading": 1,
    }
    synth = fluidsynth.Synth(gain=0.5, samplerate=SAMPLE_RATE, channels=16, **settings)
    synth.program_select(0, synth.sfload(_soundfont()), 0, program)
    times = np.concatenate([ends, starts, [len(sound)]])
    sounding = np.zeros(128, int)  # a unison ends with its last voice
    now = 0
    for event in np.argsort(times, kind="stable").tolist():
        while now < times[event]:
            count = min(int(times[event]) - now, SAMPLE_RATE)
            stereo = synth.get_samples(count)
            sound[now : now + count] = stereo[::2] / 2 + stereo[1::2] / 2
            now += count
        is_start, note = divmod(event, max(len(pitch), 1))
        if event < 2 * len(pitch):
            sounding[pitch[note]] += 1 if is_start else -1
            if is_start:
                synth.noteon(0, pitch[note], _VELOCITY)
            elif not sounding[pitch[note]]:
                synth.noteoff(0, pitch[note])
    synth.delete()
    sound /= 2**15


def _play_with_symusic(sound: NDArray, starts: Ints, ends: Ints, pitch: Ints, program: int) -> None:
    import symusic

    synth = symusic.Synthesizer(_soundfont(), SAMPLE_RATE)
    minutes = starts // (60 * SAMPLE_RATE)  # a minute at a time bounds the memory used
    for minute in np.unique(minutes):
        notes, first = minutes == minute, minute * 60 * SAMPLE_RATE
        track = symusic.Track(program=program, ttype="second")
        for start, end, each in zip(starts[notes], ends[notes], pitch[notes], strict=True):
            times_s = (start - first) / SAMPLE_RATE, (end - start) / SAMPLE_RATE
            track.notes.append(symusic.Note(*times_s, int(each), _VELOCITY, ttype="second"))
        piece = symusic.Score(ttype="second")
        piece.tracks.append(track)
        block = np.ravel(synth.render(piece, stereo=False))[: len(sound) - first]
        sound[first : first + len(block)] += block
