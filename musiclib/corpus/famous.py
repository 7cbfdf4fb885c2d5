"""Melodies that nearly everyone knows, all out of copyright, encoded for this project in ABC.

``docs/generation.md`` says which have been compared with another source.
"""

from collections.abc import Iterator

from musiclib.score.io.read import parse_scores
from musiclib.score.model import Score

# Each tune's meter, quarter notes a minute and key, and then its notes, in eighths.
FAMOUS_TUNES = {
    "Ode to Joy": (
        "4/4 120 D",
        "F2F2G2A2|A2G2F2E2|D2D2E2F2|F3EE4|F2F2G2A2|A2G2F2E2|D2D2E2F2|E3DD4|"
        "E2E2F2D2|E2FGF2D2|E2FGF2E2|D2E2A,4|F2F2G2A2|A2G2F2E2|D2D2E2F2|E3DD4|",
    ),
    "Twinkle, Twinkle, Little Star": (
        "4/4 120 C",
        "C2C2G2G2|A2A2G4|F2F2E2E2|D2D2C4|G2G2F2F2|E2E2D4|G2G2F2F2|E2E2D4|"
        "C2C2G2G2|A2A2G4|F2F2E2E2|D2D2C4|",
    ),
    "Frère Jacques": (
        "4/4 120 F",
        "F2G2A2F2|F2G2A2F2|A2B2c4|A2B2c4|cdcBA2F2|cdcBA2F2|F2C2F4|F2C2F4|",
    ),
    "Jingle Bells": (
        "4/4 168 G",
        "B2B2B4|B2B2B4|B2d2G3A|B8|c2c2c3c|c2B2B2BB|B2A2A2B2|A4d4|"
        "B2B2B4|B2B2B4|B2d2G3A|B8|c2c2c3c|c2B2B2BB|d2d2c2A2|G8|",
    ),
    "Mary Had a Little Lamb": (
        "4/4 132 C",
        "E3DC2D2|E2E2E4|D2D2D4|E2G2G4|E3DC2D2|E2E2E2E2|D2D2E2D2|C8|",
    ),
    "London Bridge": (
        "4/4 132 D",
        "A3BA2G2|F2G2A4|E2F2G4|F2G2A4|A3BA2G2|F2G2A4|E4A4|F2D6|",
    ),
    "Au clair de la lune": (
        "4/4 126 G",
        "G2G2G2A2|B4A4|G2B2A2A2|G8|G2G2G2A2|B4A4|G2B2A2A2|G8|"
        "A2A2A2A2|E4E4|A2G2F2E2|D8|G2G2G2A2|B4A4|G2B2A2A2|G8|",
    ),
    "Good King Wenceslas": (
        "4/4 138 G",
        "G2G2G2A2|G2G2D4|E2D2E2F2|G4G4|G2G2G2A2|G2G2D4|E2D2E2F2|G4G4|d2c2B2A2|B2A2G4|"
        "E2D2E2F2|G4G4|D2D2E2F2|G2G2A4|d2c2B2A2|G4c4|G8|",
    ),
    "Deck the Halls": (
        "4/4 152 F",
        "c3BA2G2|F2G2A2F2|GABGA3G|F2E2F4|c3BA2G2|F2G2A2F2|GABGA3G|F2E2F4|"
        "G3AB2G2|A3Bc2G2|A=Bc2def2|e2d2c4|c3BA2G2|F2G2A2F2|ddddc3B|A2G2F4|",
    ),
    "Auld Lang Syne": (
        "4/4 100 F",
        "C2|F3FF2A2|G3FG2A2|F3FA2c2|d6d2|c3AA2F2|G3FG2A2|F3DD2C2|F6d2|"
        "c3AA2F2|G3FG2d2|c3AA2c2|d6f2|c3AA2F2|G3FG2A2|F3DD2C2|F6|",
    ),
    "Oh! Susanna": (
        "4/4 152 D",
        "DE|F2A2A3B|A2F2D3E|F2F2E2D2|E6DE|F2A2A3B|A2F2D3E|F2F2E2E2|D8|"
        "G4G4|B2B4B2|A2A2F2D2|E6DE|F2A2A3B|A2F2D3E|F2F2E2E2|D6|",
    ),
    "Yankee Doodle": (
        "2/4 108 G",
        "GGAB|GBAD|GGAB|G2F2|GGAB|cBAG|FDEF|G2G2|E>FED|EFG2|D>EDC|B,2D2|E>FED|EFGE|DGFA|G2G2|",
    ),
    "Happy Birthday": (
        "3/4 112 F",
        "C>C|D2C2F2|E4C>C|D2C2G2|F4C>C|c2A2F2|E2D2B>B|A2F2G2|F4|",
    ),
    "Amazing Grace": (
        "3/4 96 G",
        "D2|G4BG|B4A2|G4E2|D4D2|G4BG|B4A2|d6-|d4B2|d4BG|B4A2|G4E2|D4D2|G4BG|B4A2|G6-|G4|",
    ),
    "God Save the King": (
        "3/4 88 G",
        "G2G2A2|F3GA2|B2B2c2|B3AG2|A2G2F2|G6|d2d2d2|d3cB2|c2c2c2|c3BA2|B2cBAG|B3cd2|ecB2A2|G6|",
    ),
    "O Christmas Tree": (
        "3/4 88 F",
        "C2|F>FF3G|A>AA3A|GAB2E2|G2F2C2|F>FF3G|A>AA3A|GAB2E2|G2F3c|"
        "cAd3c|cBB3B|BGc3B|BAA2C2|F>FF3G|A>AA3A|GAB2E2|G2F2|",
    ),
    "We Wish You a Merry Christmas": (
        "3/4 144 G",
        "D2|G2GAGF|E2E2E2|A2ABAG|F2D2D2|B2BcBA|G2E2DD|E2A2F2|G4D2|"
        "G2G2G2|F4F2|G2F2E2|D4A2|B2A2G2|d2D2DD|E2A2F2|G4|",
    ),
    "Silent Night": (
        "6/8 76 C",
        "G>AGE3|G>AGE3|d2dB3|c2cG3|A2Ac>BA|G>AGE3|A2Ac>BA|G>AGE3|d2df>dB|c3e3|c>GEG>FD|C6|",
    ),
    "Row, Row, Row Your Boat": (
        "6/8 144 C",
        "C3C3|C2DE3|E2DE2F|G6|cccGGG|EEECCC|G2FE2D|C6|",
    ),
    "Greensleeves": (
        "6/8 84 Am",
        "A|c2de>fe|d2BG>AB|c2AA>^GA|B2^GE2A|c2de>fe|d2BG>AB|c>BA^G>^F^G|A3A3|"
        "g3g>^fe|d2BG>AB|c2AA>^GA|B2^GE3|g3g>^fe|d2BG>AB|c>BA^G>^F^G|A3A2|",
    ),
}
FIRST_BLEND = tuple(FAMOUS_TUNES)[:3]


def famous_tunes() -> Iterator[Score]:
    """The tunes, in the order of ``FAMOUS_TUNES``."""
    for title, (header, notes) in FAMOUS_TUNES.items():
        meter, tempo, key = header.split()
        text = f"X:1\nT:{title}\nM:{meter}\nL:1/8\nQ:1/4={tempo}\nK:{key}\n{notes}\n"
        yield parse_scores(text.encode(), "famous.abc")[0]
