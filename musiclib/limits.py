"""How much input is accepted. Pages share a small server, so they take less than commands."""

from dataclasses import dataclass

from musiclib.errors import MusiclibError

MEGABYTE = 1_000_000

_PIXELS_A_NOTE = 50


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

    def check_beats(self, count: float) -> None:
        """Refuse a length that no grid of bars and beats could be drawn for."""
        if not count <= 8 * self.notes:
            raise MusiclibError("It lasts for millions of beats, so its lengths are damaged.")


COMMAND_LIMITS = Limits(score_bytes=150 * MEGABYTE, notes=1_000_000, audio_s=2 * 60 * 60)
PAGE_LIMITS = Limits(score_bytes=30 * MEGABYTE, notes=200_000, audio_s=20 * 60)
