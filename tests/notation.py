"""Shorthand for writing small MusicXML scores, and for comparing notes."""

from musiclib.score.io.read import parse_scores

START = '<barline location="left"><repeat direction="forward"/></barline>'
END = '<barline><repeat direction="backward"/></barline>'


def note(name, duration=4, extra=""):
    step, octave = name[0], name[1:] or 4
    pitch = (
        "<rest/>" if step == "z" else f"<pitch><step>{step}</step><octave>{octave}</octave></pitch>"
    )
    return f"<note>{pitch}<duration>{duration}</duration>{extra}</note>"


def tie(*kinds):
    return "".join(f'<tie type="{kind}"/>' for kind in kinds)


def backup(duration):
    return f"<backup><duration>{duration}</duration></backup>"


def ending(number, kind="start"):
    return f'<barline><ending number="{number}" type="{kind}"/></barline>'


def words(text):
    return f"<direction><direction-type><words>{text}</words></direction-type></direction>"


def sound(**attributes):
    return "<sound {}/>".format(" ".join(f'{name}="{value}"' for name, value in attributes.items()))


def musicxml(*parts, attributes="", divisions=1, head=""):
    """A score from parts, each a list of the contents of its bars."""
    opening = f"<attributes><divisions>{divisions}</divisions>{attributes}</attributes>"
    body = "".join(
        f'<part id="P{number}">'
        + "".join(f"<measure>{opening * (i == 0)}{bar}</measure>" for i, bar in enumerate(bars))
        + "</part>"
        for number, bars in enumerate(parts)
    )
    return f"<score-partwise>{head}{body}</score-partwise>"


def parse(content, name="test"):
    return parse_scores(content.encode() if isinstance(content, str) else content, name)[0]


def rows(score):
    return sorted((round(on, 4), round(length, 4), pitch) for on, length, pitch in score.notes())


def letters(score):
    return "".join("C.D.EF.G.A.B"[pitch % 12] for pitch in score.pitch)
