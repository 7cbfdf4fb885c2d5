"""A score's title, parts, bars, tempos and keys as JSON, for saved styles and the cache."""

from typing import Any, get_args

import numpy as np
from numpy.typing import NDArray

from musiclib.score.model import Score
from musiclib.score.notes import EPSILON_QUARTERS
from musiclib.score.theory import MODE_FIFTHS, Key, Meter, Mode
from musiclib.score.timeline import TEMPO_RANGE_BPM, BarRun, KeySignature, Tempo

_MOST_SHARPS = 30


def score_details(score: Score) -> dict[str, Any]:
    """All but the notes, for ``json.dumps``. Saved styles hold this, so it may only gain fields."""
    return {
        "notes": len(score),
        "title": score.title,
        "parts": list(zip(score.part_names, score.part_programs, strict=True)),
        "bars": [
            (run.downbeat_quarters, run.meter.numerator, run.meter.denominator)
            for run in score.bar_runs
        ],
        "tempos": [(each.start_quarters, each.bpm) for each in score.tempos],
        "signatures": [(k.start_quarters, k.sharps, k.mode) for k in score.key_signatures],
        "home_signature": score.signature_sharps,
        "key": score.known_key and (score.known_key.sharps, score.known_key.mode),
    }


def restored_score(details: dict[str, Any], columns: dict[str, NDArray]) -> Score:
    """The score with these ``score_details`` and notes. Damaged details raise a built-in error."""
    parts, home, key = details["parts"], details["home_signature"], details["key"]
    bars = tuple(
        BarRun(float(start), Meter(whole_number(beats, 1, 255), whole_number(unit, 1, 64)))
        for start, beats, unit in details["bars"]
    )
    tempos = tuple(Tempo(float(start), float(bpm)) for start, bpm in details["tempos"])
    signatures = tuple(
        KeySignature(float(start), _sharps(sharps), mode)
        for start, sharps, mode in details["signatures"]
    )
    require(columns["part"].max() < len(parts))
    require(all(TEMPO_RANGE_BPM[0] <= each.bpm <= TEMPO_RANGE_BPM[1] for each in tempos))
    require(all(each.mode in ("", *MODE_FIFTHS) for each in signatures))
    require(key is None or key[1] in get_args(Mode))
    _require_starts([each.downbeat_quarters for each in bars], -bars[0].meter.bar_quarters)
    _require_starts([each.start_quarters for each in tempos], 0)
    _require_starts([each.start_quarters for each in signatures] or [0], 0)
    return Score(
        **columns,
        title=_text(details["title"]),
        part_names=tuple(_text(name) for name, _ in parts),
        part_programs=tuple(
            None if each is None else whole_number(each, 0, 127) for _, each in parts
        ),
        bar_runs=bars,
        tempos=tempos,
        key_signatures=signatures,
        signature_sharps=None if home is None else _sharps(home),
        known_key=None if key is None else Key(_sharps(key[0]), key[1]),
    )


def require(holds: object) -> None:
    """Raise ``ValueError`` unless what was stored passes a check."""
    if not holds:
        raise ValueError("a value that no score has")


def _require_starts(times: list[float], earliest: float) -> None:
    """They begin no later than the piece does, and never go back."""
    require(earliest - EPSILON_QUARTERS <= times[0] <= EPSILON_QUARTERS)
    require(np.isfinite(times).all() and (np.diff(times) >= 0).all())


def whole_number(value: Any, lowest: float, highest: float) -> int:
    """A stored value, which must be an integer in this range."""
    require(isinstance(value, int) and lowest <= value <= highest)
    return value


def _sharps(value: Any) -> int:
    return whole_number(value, -_MOST_SHARPS, _MOST_SHARPS)


def _text(value: str) -> str:
    """JSON can spell half of a surrogate pair, which could not be written out again."""
    return value.encode(errors="replace").decode()
