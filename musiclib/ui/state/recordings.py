"""A visitor's recordings, what the detectors found in them, and the visitor's corrections."""

from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cache

from musiclib.errors import MusiclibError
from musiclib.files import PACKAGE_DATA
from musiclib.limits import MEGABYTE
from musiclib.ui.state.parameters import Parameter
from musiclib.ui.state.pieces import unused_name
from musiclib.vocals.detect import Analysis, analyse_vocals
from musiclib.vocals.timeline import Segment, Timeline

EXAMPLE = "example"

_MOST_SOUND = 40 * MEGABYTE
_MOST_SECONDS = 3 * 60 * 60
_MOST_RECORDINGS = 50
_MOST_CORRECTIONS = 200

Correction = tuple[Segment, ...]


@dataclass(eq=False)
class Recording:
    """A sound and its analysis by each detector. An upload's ``id`` is a digest of its file.

    ``mp3`` is None once it has made room for newer recordings.
    """

    id: str
    name: str
    mp3: bytes | None
    analyses: dict[str, Analysis]
    corrections: list[Correction] = field(default_factory=list)
    failures: dict[str, str] = field(default_factory=dict)  # why a detector has no analysis

    def timeline(self, detector: str, smoothing: float) -> Timeline:
        """The detector's timeline, with the corrections laid over it."""
        timeline = self.analyses[detector].timeline(smoothing=smoothing)
        return timeline.corrected(*(segment for each in self.corrections for segment in each))

    def correct(self, correction: Correction) -> None:
        """Lay these segments over the timeline, as one step to undo."""
        if len(self.corrections) >= _MOST_CORRECTIONS:
            raise MusiclibError(f"A recording takes at most {_MOST_CORRECTIONS} corrections.")
        if any(each.start_s >= self.duration_s for each in correction):
            raise MusiclibError("A segment must start before the recording ends.")
        self.corrections.append(correction)

    def undo(self) -> None:
        """Take back the last correction, if there is one."""
        del self.corrections[-1:]

    @property
    def duration_s(self) -> float:
        """The sound's length."""
        return next(iter(self.analyses.values())).duration_s


class Recordings(Parameter[str]):
    """The example and the uploads, by id. The parameter's value is the id of the one on show."""

    def __init__(self) -> None:
        super().__init__("recording", EXAMPLE, shared=True)
        example = _example()
        mine = replace(example, analyses=dict(example.analyses), corrections=[], failures={})
        self.by_id = {EXAMPLE: mine}

    @property
    def chosen(self) -> Recording | None:
        """The recording on show, unless a link names one that this visitor does not have."""
        return self.by_id.get(self.value)

    @property
    def uploads(self) -> list[Recording]:
        """All but the example, oldest first."""
        return list(self.by_id.values())[1:]

    def add(self, recording: Recording) -> None:
        """Keep a recording. Older ones give up their sound if room is short."""
        if known := self.by_id.get(recording.id):
            known.mp3 = recording.mp3
        else:
            kept = [*self.uploads, recording]
            if len(kept) > _MOST_RECORDINGS or sum(e.duration_s for e in kept) > _MOST_SECONDS:
                raise MusiclibError(
                    f"{recording.name} is past this page's {_MOST_RECORDINGS} recordings or "
                    f"{_MOST_SECONDS // 3600} hours; remove some, or use musiclib vocals."
                )
            taken = {each.name for each in self.by_id.values()}
            recording.name = unused_name(recording.name, taken, before_suffix=True)
            self.by_id[recording.id] = recording
        for oldest in self.uploads:
            is_over = sum(len(each.mp3 or b"") for each in self.uploads) > _MOST_SOUND
            if is_over and oldest.id not in (recording.id, self.value):
                oldest.mp3 = None

    def remove(self, ids: list[str]) -> None:
        """Forget uploads. If one was on show, the newest of the rest takes its place."""
        self.by_id = {name: each for name, each in self.by_id.items() if name not in ids}
        if self.value in ids:
            self.value = next(reversed(self.by_id))

    def parse(self, texts: list[str]) -> str:
        return texts[-1][:40] or EXAMPLE


class ExampleCorrections(Parameter[list[Correction]]):
    """The corrections to the example, while it is on show. An address never undoes any."""

    def __init__(self, recordings: Recordings) -> None:
        super().__init__("corrections", [], shared=True)
        self.recordings = recordings
        self.value = recordings.by_id[EXAMPLE].corrections

    def read(self, texts: list[str]) -> None:
        if texts and not self.value:
            with suppress(ValueError):
                self.value += self.parse(texts)

    def written(self) -> list[str]:
        return super().written() if self.recordings.value == EXAMPLE else []

    def parse(self, texts: list[str]) -> list[Correction]:
        def segment(text: str) -> Segment:
            start_s, end_s, label = text.split("-")
            return Segment(
                float(start_s), float(end_s), "vocal" if label == "v" else "instrumental"
            )

        edits = texts[-1].split("_")[:_MOST_CORRECTIONS]
        return [tuple(map(segment, edit.split("~")[:2])) for edit in edits]

    def format(self, value: list[Correction]) -> list[str]:
        edits = ("~".join(f"{s.start_s:g}-{s.end_s:g}-{s.label[0]}" for s in e) for e in value)
        return ["_".join(edits)]


@cache
def _example() -> Recording:
    mp3 = (PACKAGE_DATA / "vocal_example.mp3").read_bytes()
    return Recording(EXAMPLE, "Piano and a synthetic voice", mp3, {"network": analyse_vocals(mp3)})
