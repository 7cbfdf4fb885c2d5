"""Names that have moved: import them from ``musiclib.progress`` and ``musiclib.models.memo``."""

from musiclib.models.memo import Memo
from musiclib.progress import Progress, reporting, with_checkpoints

__all__ = ["Memo", "Progress", "reporting", "with_checkpoints"]
