"""Setting a tune in four parts, as learned from Bach. ``docs/compose.md`` gives the method."""

from musiclib.harmony.harmonizing.setting import Harmonization, PlacedChord, harmonize
from musiclib.harmony.harmonizing.textures import TEXTURES

__all__ = ["TEXTURES", "Harmonization", "PlacedChord", "harmonize"]
