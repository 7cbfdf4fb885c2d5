"""How much is read and written. Pages share a small server, so they take less than commands."""

from dataclasses import dataclass

from musiclib.errors import MusiclibError

MEGABYTE = 1_000_000

_PIXELS_A_NOTE = 50
_FREE_BARS, _BARS_A_NOTE = 20_000, 10  # in notation: allowed to any score, and for each note
_MOST_VOICES = 64  # on average, through the longest sound


@dataclass(frozen=True)
class Limits:
    """The largest score, once unpacked and unfolded, and the longest sound."""

    score_bytes: int
    notes: int
    audio_s: int

    def check_score_bytes(self, size: int) -> None:
        """Refuse a score file of ``size`` bytes, unpacked, if that is too many."""
        if size > self.score_bytes:
            limit_mb = self.score_bytes // MEGABYTE
            raise MusiclibError(f"It is larger than the limit of {limit_mb} MB, once unpacked.")

    def check_notes(self, count: int) -> None:
        """Refuse ``count`` notes if that is too many."""
        if count > self.notes:
            raise MusiclibError(
                f"It is longer than the limit of {self.notes:,} notes, once repeats are played."
            )

    def check_size(self, notes: int, bars: int) -> None:
        """Refuse too many notes, or as many bars, which are counted apart."""
        if notes > self.notes or bars > self.notes:
            self.check_notes(notes)
            raise MusiclibError(
                f"It is longer than the limit of {self.notes:,} bars, once repeats are played."
            )

    def check_pixels(self, count: int) -> None:
        """Refuse a picture of ``count`` pixels if that is too many."""
        if count > (limit := _PIXELS_A_NOTE * self.notes):
            raise MusiclibError(f"Its picture is larger than the limit of {limit:,} pixels.")

    def check_notation(self, notes: int, staff_bars: int, ties: int) -> None:
        """Refuse notation that is out of all proportion to its notes, or simply too long.

        ``staff_bars`` counts each bar once for each staff, and ``ties`` those across barlines.
        """
        if staff_bars > self.notes or staff_bars + ties > _FREE_BARS + _BARS_A_NOTE * notes:
            raise MusiclibError(
                f"This music would take {staff_bars:,} bars, too many to write as notation."
            )

    def check_written_bytes(self, size: int) -> None:
        """Refuse to go on writing a score. It may be twice as large as one that is read."""
        if size > 2 * self.score_bytes:
            limit_mb = 2 * self.score_bytes // MEGABYTE
            raise MusiclibError(f"This notation would be larger than the limit of {limit_mb} MB.")

    def check_sound(self, length_s: float, all_notes_s: float) -> None:
        """Refuse sound that is too long, or has too many notes held at once to be mixed soon."""
        if length_s > self.audio_s:
            minutes = self.audio_s // 60
            limit = f"{minutes // 60} hours" if minutes >= 120 else f"{minutes} minutes"
            raise MusiclibError(f"This music would play for longer than the limit of {limit}.")
        if all_notes_s > _MOST_VOICES * self.audio_s:
            raise MusiclibError("This music holds too many notes at once to be played.")

    def check_beats(self, count: float) -> None:
        """Refuse a length that no grid of bars and beats could be drawn for."""
        if not count <= 8 * self.notes:
            raise MusiclibError("It lasts for millions of beats, so its lengths are damaged.")


COMMAND_LIMITS = Limits(score_bytes=150 * MEGABYTE, notes=1_000_000, audio_s=2 * 60 * 60)
PAGE_LIMITS = Limits(score_bytes=30 * MEGABYTE, notes=200_000, audio_s=20 * 60)
