"""Single held notes from the SoundFont that comes with pretty_midi."""

import io
import threading
import wave
from contextlib import redirect_stdout
from functools import cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from musiclib.files import installed_folder

SAMPLE_RATE = 24_000

_SOUNDFONT = "TimGM6mb.sf2"
_VELOCITY = 80
_REVERB_CONTROL = 91
_SYNTH_IN_USE = threading.Lock()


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
    with _SYNTH_IN_USE:
        synth = _fluidsynth()
        synth.program_change(0, program)
        synth.noteon(0, pitch, _VELOCITY)
        samples = synth.get_samples(seconds * SAMPLE_RATE)
        synth.all_sounds_off(0)
    return samples


@cache
def _fluidsynth() -> Any:
    import fluidsynth

    settings = {"synth.chorus.active": 0, "synth.reverb.active": 0, "synth.lock-memory": 0}
    synth = fluidsynth.Synth(gain=1.0, samplerate=SAMPLE_RATE, channels=16, **settings)
    synth.sfload(str(installed_folder("pretty_midi") / _SOUNDFONT), update_midi_preset=1)
    return synth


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
