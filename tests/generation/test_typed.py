import pytest

from musiclib.errors import MusiclibError
from musiclib.generation.typed import parse_notes


def test_typed_notes():
    assert parse_notes("c, e g:2 | r:0.5 bb:1/2 B♭3 f##5:.25").notes() == [
        (0, 1, 60),
        (1, 1, 64),
        (2, 2, 67),
        (4.5, 0.5, 70),
        (5, 1, 58),
        (6, 0.25, 79),
    ]


@pytest.mark.parametrize("text", ["", "r r", "H4", "C:0", "C:1/0", "C:-1", "B9", "C44", "<b>"])
def test_typed_nonsense_is_refused(text):
    with pytest.raises(MusiclibError):
        parse_notes(text)
