"""The weights on the next event's length."""

from collections import Counter, defaultdict

from musiclib.generation.constraints.lengths import Distribution, LengthChain
from musiclib.generation.frame import Events, Frame

_EXAMPLE_SHARE = 0.85  # of the lengths come from the example's, and the rest from the style's
_RAREST = 0.01  # a rarer length counts as this likely, so that no weight is enormous


class RhythmRules:
    """Lengths that the style has at each position, and that lead to the next required onset.

    Parameters
    ----------
    chain : LengthChain
    frame : Frame
    example : Events, optional
        A melody in this frame, whose lengths are favoured wherever in the bar it has them.
    """

    def __init__(self, chain: LengthChain, frame: Frame, example: Events | None):
        self._chain, self._frame = chain, frame
        self._habits: dict[int, Counter[int]] = defaultdict(Counter)
        if example is not None:
            for onset, code in zip(
                example.onset[:-1].tolist(), example.rhythm.tolist(), strict=False
            ):
                self._habits[self._position(onset)][code] += 1

    def _position(self, onset: int) -> int:
        return (onset + self._frame.missing) % self._frame.bar

    def weights(
        self, onset: int, required: int, *, may_rest: bool, rest_until: int
    ) -> Distribution:
        """The weight of each rhythm code that may start now. There is always at least one.

        An event must start at ``required``, and a rest must be over by ``rest_until``.
        """
        position = self._position(onset)
        habits = self._habits.get(position)
        weights = {}
        for code, probability in self._chain.at(position).items():
            length, is_rest = divmod(code, 2)
            if is_rest and not (may_rest and onset + length <= rest_until):
                continue
            weight = self._chain.reach(position + length, required - onset - length)
            if habits:
                wanted = _EXAMPLE_SHARE * habits[code] / habits.total()
                weight *= 1 - _EXAMPLE_SHARE + wanted / max(probability, _RAREST)
            if weight:
                weights[code] = weight
        to_the_beat = self._frame.beat - position % self._frame.beat
        return weights or {2 * min(to_the_beat, required - onset): 1.0}
