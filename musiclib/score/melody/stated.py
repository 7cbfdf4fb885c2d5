"""The melody where the file says which it is."""

from functools import partial, reduce

from musiclib.score.melody.lines import notes_by_part, top_notes, with_rests_filled
from musiclib.score.melody.names import Role, role_in_name
from musiclib.score.model import Ints, Score


def named_melody(score: Score) -> Ints | None:
    """The line of the parts that are named as the melody or as voices, if any are."""
    parts = notes_by_part(score)
    roles = {part: role_in_name(score.part_names[part]) for part in parts}
    best = min(roles.values())
    if len(parts) == 1 or best >= Role.UNKNOWN:
        return None
    lines = [top_notes(score, parts[part]) for part in parts if roles[part] == best]
    return reduce(partial(with_rests_filled, score), lines)
