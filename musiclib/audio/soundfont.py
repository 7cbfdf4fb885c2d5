"""Single held notes from the SoundFont that comes with pretty_midi."""

import io
import wave
from contextlib import redirect_stdout
from functools import cache

import numpy as np
from numpy.typing import NDArray

from musiclib.files import installed_folder

SAMPLE_RATE = 24_000

_SOUNDFONT = "TimGM6mb.sf2"
_VELOCITY = 80
_REVERB_CONTROL = 91


def held_note(program: int, pitch: int, seconds: int) -> NDArray[np.int16]:
    """Mono samples of a note on a General MIDI instrument, with the key held down throughout.

    FluidSynth plays it where its library is installed, and midirenderer elsewhere.
    """
    play = _with_fluidsynth if has_fluidsynth() else _with_midirenderer
    return (
        play(program, pitch, seconds)
        .reshape(seconds * SAMPLE_RATE, -1)
        .mean(axis=1)
        .astype(np.int16)
    )


@cache
def has_fluidsynth() -> bool:
    """Whether the FluidSynth library, which pip cannot install, is here."""
    try:
        with redirect_stdout(io.StringIO()):  # it reports where it found the library
            import fluidsynth  # noqa: F401
    except (ImportError, OSError):
        return False
    return True


def _with_fluidsynth(program: int, pitch: int, seconds: int) -> NDArray[np.int16]:
    import fluidsynth

    settings = {"synth.dynamic-sample-loading": 1, "synth.lock-memory": 0, "synth.polyphony": 16}
    settings |= {"synth.chorus.active": 0, "synth.reverb.active": 0}
    synth = fluidsynth.Synth(gain=1.0, samplerate=SAMPLE_RATE, channels=16, **settings)
    soundfont = synth.sfload(str(installed_folder("pretty_midi") / _SOUNDFONT))
    synth.program_select(0, soundfont, 0, program)
    synth.noteon(0, pitch, _VELOCITY)
    samples = synth.get_samples(seconds * SAMPLE_RATE)
    synth.delete()
    return samples


def _with_midirenderer(program: int, pitch: int, seconds: int) -> NDArray[np.int16]:
    import midirenderer
    from mido import Message, MidiFile, MidiTrack

    track = [
        Message("program_change", program=program),
        Message("control_change", control=_REVERB_CONTROL, value=0),
        Message("note_on", note=pitch, velocity=_VELOCITY),
        Message("note_off", note=pitch, time=seconds * 100 + 1),
    ]
    midi = io.BytesIO()
    MidiFile(ticks_per_beat=50, tracks=[MidiTrack(track)]).save(file=midi)  # 100 ticks a second
    soundfont = (installed_folder("pretty_midi") / _SOUNDFONT).read_bytes()
    with wave.open(io.BytesIO(midirenderer.render_wave_from(soundfont, midi.getvalue()))) as sound:
        return np.frombuffer(sound.readframes(seconds * sound.getframerate()), "<i2")
