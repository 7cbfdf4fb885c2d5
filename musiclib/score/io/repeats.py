"""The order in which bars are played: repeats, endings, da capo, segno and coda."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import takewhile

from musiclib.score.io.sheet import Bar, Sign

_JUMPS = Sign.DA_CAPO | Sign.DAL_SEGNO


@dataclass
class _Ending:
    bars: range
    passes: frozenset[int]


@dataclass(eq=False)
class _Passage:
    """Bars that are played several times, with a different ending on some passes."""

    start: int
    stop: int
    times: int
    endings: list[_Ending]

    def is_under_way_during(self, other: "_Passage") -> bool:
        """Whether ``other`` is this passage, or starts inside it without being the larger."""
        return self.start <= other.start < self.stop and (
            self.start < other.start or other.stop <= self.stop
        )


def playing_order(bars: Sequence[Bar]) -> Iterator[int]:
    """Yield bar indices as a player meets them.

    After a da capo or dal segno, repeats are not taken and the last ending is. Fine and To Coda
    act only then, and lead to whatever follows the jump, so no later music is lost.
    """
    passage_at = _passages(bars)
    passages = set(passage_at.values())
    ending_at = {i: ending for each in passages for ending in each.endings for i in ending.bars}
    current_pass: dict[_Passage, int] = {}
    jumps_taken: set[int] = set()
    jump, way_out = -1, None  # the jump being followed, and the bar that ends the replay
    index = 0
    while index < len(bars):
        bar, passage = bars[index], passage_at.get(index)
        if index > jump:
            jump, way_out = -1, None
        if passage:
            if passage not in current_pass:
                in_full = jump < 0 or _repeats_after_jump(bars, passage, index)
                current_pass[passage] = 1 if in_full else _pass_after_jump(passage, way_out)
            if index in ending_at and current_pass[passage] not in ending_at[index].passes:
                index = ending_at[index].bars.stop
                continue
        yield index
        repeats = passage and bar.repeat_times and current_pass[passage] < passage.times
        if index == way_out and not (repeats and index not in ending_at):
            index = _coda_after(bars, jump) if Sign.FINE not in bar.signs else jump + 1
        elif passage and repeats:
            current_pass = {
                each: n for each, n in current_pass.items() if each.is_under_way_during(passage)
            }
            current_pass[passage] += 1
            index = passage.start
        elif bar.signs is not Sign.NONE and bar.signs & _JUMPS and index not in jumps_taken:
            jumps_taken.add(index)
            target = _jump_target(bars, index)
            if target <= index:
                jump, way_out, current_pass = index, _way_out(bars, target, index), {}
            index = target
        else:
            index += 1


def _repeats_after_jump(bars: Sequence[Bar], passage: _Passage, index: int) -> bool:
    closing = [ending.bars[-1] for ending in passage.endings] or [index]
    return any(bars[each].repeats_after_jump for each in closing)


def _pass_after_jump(passage: _Passage, way_out: int | None) -> int:
    leaving = (max(each.passes) for each in passage.endings if way_out in each.bars)
    return next(leaving, passage.times)


def _jump_target(bars: Sequence[Bar], jump: int) -> int:
    """Where a jump leads. A dal segno with no segno leads on to the next bar."""
    if Sign.DAL_SEGNO not in bars[jump].signs:
        return 0
    segni = [i for i in range(jump + 1) if Sign.SEGNO in bars[i].signs]
    named = [i for i in segni if bars[i].segno_name == bars[jump].dal_segno_name != ""]
    # Engravers often print the sign again beside the words "Dal segno".
    return (named or [i for i in segni if i < jump] or [jump + 1])[-1]


def _way_out(bars: Sequence[Bar], target: int, jump: int) -> int | None:
    """The last bar of the replay. A coda sign before the jump stands for "To Coda"."""
    replay = range(target, jump + 1)
    fines = [i for i in replay if Sign.FINE in bars[i].signs]
    codas = [i for i in replay[:-1] if Sign.TO_CODA in bars[i].signs]
    codas = codas or [i - 1 for i in replay[1:-1] if Sign.CODA in bars[i].signs]
    if Sign.AL_FINE in bars[jump].signs:
        return next(iter(fines), None)
    return next(
        iter(codas + fines if Sign.AL_CODA in bars[jump].signs else sorted(codas + fines)), None
    )


def _coda_after(bars: Sequence[Bar], jump: int) -> int:
    return next((i for i in range(jump + 1, len(bars)) if Sign.CODA in bars[i].signs), jump + 1)


def _passages(bars: Sequence[Bar]) -> dict[int, _Passage]:
    """The passage that each closing repeat sign, and each bar of an ending, belongs to."""
    groups = {group[0].bars.start: group for group in _ending_groups(bars)}
    passage_at: dict[int, _Passage] = {}
    open_starts: list[int] = []
    after_last = index = 0
    while index < len(bars):
        if bars[index].starts_repeat:
            open_starts.append(index)
        endings = groups.get(index, [])
        if bars[index].starts_section and not endings:
            after_last = index
        closing = range(index, endings[-1].bars.stop if endings else index + 1)
        if any(bars[i].repeat_times or (endings and bars[i].signs & _JUMPS) for i in closing):
            start = open_starts.pop() if open_starts else after_last
            passage = _Passage(start, closing.stop, _count_passes(bars, closing, endings), endings)
            passage_at |= dict.fromkeys(closing, passage)
            after_last = closing.stop
        open_starts += [i for i in closing[1:] if bars[i].starts_repeat]
        index = closing.stop
    return passage_at


def _count_passes(bars: Sequence[Bar], closing: range, endings: list[_Ending]) -> int:
    if not endings:
        return bars[closing.start].repeat_times
    named = max(max(each.passes) for each in endings)
    return named + (len(endings) == 1)  # after a lone first ending, the last pass has no bracket


def _ending_groups(bars: Sequence[Bar]) -> list[list[_Ending]]:
    """Endings that follow one another, each numbered and reaching to its repeat sign."""
    starts = [i for i, bar in enumerate(bars) if bar.starts_ending is not None]
    groups: list[list[_Ending]] = []
    for start, next_start in zip(starts, [*starts[1:], len(bars)], strict=False):
        passes = bars[start].starts_ending or frozenset()
        previous = groups[-1][-1] if groups else None
        if previous and previous.bars.stop == start and _goes_back(bars[start - 1]):
            taken = frozenset().union(*(each.passes for each in groups[-1]))
            passes = passes - taken or frozenset({max(taken) + 1})
        else:
            groups.append([])
            passes = passes or frozenset({1})
        last = _last_bar_of_ending(bars, range(start, next_start), is_first=1 in passes)
        groups[-1].append(_Ending(range(start, last + 1), passes))
    # Brackets with no first pass among them mark something else, and are played straight through.
    return [group for group in groups if any(1 in each.passes for each in group)]


def _last_bar_of_ending(bars: Sequence[Bar], room: range, *, is_first: bool) -> int:
    """An ending that leads back reaches to its repeat sign, however short its bracket is drawn."""
    reach = list(takewhile(lambda i: i == room.start or not bars[i].starts_repeat, room))
    turn = next((i for i in reach if _goes_back(bars[i])), None)
    stop = next((i for i in reach if bars[i].stops_ending), None)
    if turn is None:
        return room.start if stop is None else stop
    if is_first or (turn == room[-1] and turn + 1 < len(bars)):
        return turn
    return stop if stop is not None and stop <= turn else room.start


def _goes_back(bar: Bar) -> bool:
    return bool(bar.repeat_times or bar.signs & _JUMPS)
