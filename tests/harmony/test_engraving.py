import re

import pytest
from lxml import etree

from musiclib import MusiclibError, Score
from musiclib.corpus.builtin import builtin_piece
from musiclib.harmony.analysis.analyse import analyse_harmony
from musiclib.harmony.engraving import Label, chord_labels, engrave_labelled


def drawn(svg, kind):
    return etree.fromstring(svg.encode()).xpath(f"//*[@class='{kind}']")


def labels(svg):
    """Each label's text and place."""
    return {
        "".join(each.itertext()).strip(): (float(each[0].get("x")), float(each[0].get("y")))
        for each in drawn(svg, "harm")
    }


def note_places(svg):
    transforms = (head[0].get("transform") for head in drawn(svg, "notehead"))
    return [tuple(map(float, re.findall(r"[\d.]+", each)[:2])) for each in transforms]


@pytest.mark.parametrize("meter", ["4/4", "6/8", "2/2"])
def test_each_label_stands_at_its_note_and_stays_text(meter):
    tune = Score.from_notes([(i / 2, 0.5, 71) for i in range(12)], meter=meter, pickup_quarters=1)
    texts = {1: "a", 2: "<b>&", 5: "c"}
    svg = engrave_labelled(
        tune, [*(Label(i / 2, text) for i, text in texts.items()), Label(5.5, "d", above=True)]
    )
    notes, found = note_places(svg), labels(svg)
    for index, text in (texts | {11: "d"}).items():
        x, y = found[text]
        assert min(notes, key=lambda note: abs(note[0] - x)) == notes[index]
        assert (y < notes[index][1]) == (text == "d")


def test_later_bars_are_drawn_with_their_own_labels_and_held_notes():
    tune = Score.from_notes([(0, 10, 60), *((i, 1, 72) for i in range(10, 24))])
    svg = engrave_labelled(tune, [Label(4 * i, f"L{i + 1}") for i in range(6)], bars=range(3, 5))
    assert list(labels(svg)) == ["L3", "L4"]
    assert len(drawn(svg, "note")) == 7
    with pytest.raises(MusiclibError, match="no notes"):
        engrave_labelled(tune, [], bars=range(9, 12))


def test_an_analysis_is_labelled_with_its_key_once():
    prelude = builtin_piece("Bach: Prelude in C major")
    found = chord_labels(analyse_harmony(prelude).changes())
    svg = engrave_labelled(prelude, found, bars=range(1, 4))
    assert set(labels(svg)) >= {"C: I", "ii⁴₂", "V⁶₅", "C", "Dm7", "G7"}
    assert svg.count("C: ") == 1
