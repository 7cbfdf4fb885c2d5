import io
import zipfile
from contextlib import suppress

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image

from musiclib import MusiclibError, Score, read_score, read_scores
from musiclib.convert import file_bytes
from musiclib.limits import PAGE_LIMITS
from musiclib.score.io import batch, cache
from musiclib.score.io.read import parse_scores
from musiclib.score.io.write import score_bytes
from tests.notation import END, START, musicxml, note, parse, rows

GOOD = musicxml([START + note("C", 2) + note("E", 2), note("G") + END])
SAMPLES = {
    suffix: file_bytes(parse(GOOD), suffix) for suffix in (".musicxml", ".mxl", ".mid", ".png")
}
SAMPLES[".abc"] = b"X:1\nM:6/8\nL:1/8\nQ:3/8=90\nK:Gm\n|:(3A^Bc d>e [CE]2-|1 C/2 z:|2 Z2|]"
SAMPLES[".krn"] = b"**kern\t**kern\n*M3/4\t*M3/4\n*^\t*\n4c\t[4.e-\t2%3G\n=:|!\t=\t=\n*-\t*-\t*-"


def picture(size, colour):
    file = io.BytesIO()
    Image.new("RGB", size, colour).save(file, "PNG")
    return file.getvalue()


def archive(name, chunks):
    file = io.BytesIO()
    with (
        zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as zipped,
        zipped.open(name, "w") as member,
    ):
        member.writelines(chunks)
    return file.getvalue()


BAD = {
    "empty": b" \n",
    "XML is cut short": GOOD[:-30],
    "malformed at line 1": GOOD.replace("</pitch>", "</step>"),
    "rich text": "{\\rtf1\\ansi\nX:1\\\nK:C\\\nCDE|}",
    "not in the encoding": GOOD.replace("<measure>", "<!--é--><measure>").encode("cp1252"),
    "a web page": "<!DOCTYPE html><html><body>Sign in<br></body></html>",
    "XML of another kind": "<mei/>",
    "a PDF": b"%PDF-1.7",
    "a recording": b"ID3\4\0",
    "not MusicXML, MIDI": "Dear diary",
    "kern is cut short": "**kern\n4c",
    "no K: line": "X:1\nT:Tune\nCDE",
    "no pitched notes": musicxml([note("z")]),
    "bar 2 has a pitch": musicxml([note("C"), note("H")]),
    "archive is damaged, cut short": SAMPLES[".mxl"][:-40],
    "no score inside": archive("song.docx", [b"words"]),
    "MuseScore file": archive("song.mscx", [b"<museScore/>"]),
    "MIDI data is cut short": SAMPLES[".mid"][:-9],
    "PNG data is damaged or cut short": SAMPLES[".png"][:-45],
    "not a song image": picture((640, 480), "blue"),
    "square cells": picture((64, 48), "blue"),
    "limit of 30 MB": archive("big.xml", [b" " * 1_000_000] * 31),
    "limit of 200,000 notes": GOOD.replace('"backward"', '"backward" times="1000000000"'),
    "millions of beats": musicxml([note("C", 10**12)]),
    "lengths are damaged": musicxml([note("C", 1e300)]),
    "has no pitched": musicxml([note("C", 1e-300)]),
    "without the end of a bar": "<score-partwise>" + "<a/>" * 3_000_000,
    "more than 1000 parts": "X:1\nP:((A99)99)99\nK:C\nP:A\nC",
}


@pytest.mark.parametrize("cause", BAD)
def test_one_sentence_names_the_file_and_the_cause(cause):
    content = BAD[cause] if isinstance(BAD[cause], bytes) else BAD[cause].encode()
    with pytest.raises(
        MusiclibError, match=rf"^song\.xml cannot be read: [^\n.]*{cause}[^\n.]*\.$"
    ):
        parse_scores(content, "song.xml", limits=PAGE_LIMITS)


def test_no_file_that_the_xml_names_is_opened(tmp_path):
    (tmp_path / "secret").write_text("the secret")
    (tmp_path / "broken.dtd").write_text("<!this would stop the parser")
    doctype = (
        f'<!DOCTYPE score-partwise SYSTEM "{(tmp_path / "broken.dtd").as_uri()}" '
        f'[<!ENTITY leak SYSTEM "{(tmp_path / "secret").as_uri()}">]>'
    )
    score = parse(doctype + musicxml([note("C")], head="<movement-title>A &leak;</movement-title>"))
    assert score.title == "A"


@pytest.mark.parametrize("suffix", SAMPLES)
@settings(max_examples=150)
@given(st.data())
def test_damaged_files_are_read_or_refused(suffix, draws):
    content = bytearray(SAMPLES[suffix])
    for _ in range(draws.draw(st.integers(1, 3))):
        start = draws.draw(st.integers(0, len(content)))
        patch = draws.draw(
            st.binary(max_size=2) | st.sampled_from([b"0", b"-", b"999", b"/0", b"nan"])
        )
        content[start : start + draws.draw(st.integers(0, 2))] = patch
    with suppress(MusiclibError):
        score = parse(bytes(content))
        assert score.onset_quarters.min() >= 0
        assert score.duration_quarters.min() > 0
        assert set(score.pitch) <= set(range(128))


def test_a_folder_goes_on_past_a_bad_file_and_is_cached(tmp_path, monkeypatch):
    for suffix in (".MID", ".mxl"):
        (tmp_path / f"good{suffix}").write_bytes(SAMPLES[suffix.lower()])
    for name in ("bad.xml", "._hidden.xml", "notes.txt"):
        (tmp_path / name).write_text("<")
    monkeypatch.setattr(batch, "_WORTH_WORKERS_BYTES", 0)
    errors = []
    first = read_scores([tmp_path], on_error=errors.append)
    assert [rows(score) for score in first] == [rows(parse(GOOD))] * 2
    assert ["bad.xml" in str(error) for error in errors] == [True]

    (tmp_path / "bad.xml").unlink()
    (tmp_path / "good.mxl").write_text(musicxml([note("D")]))
    assert [rows(score) for score in read_scores([tmp_path])] == [rows(first[0]), [(0, 4, 62)]]
    monkeypatch.setattr(batch, "read_pieces", None)
    assert len(read_scores([tmp_path])) == 2


def test_a_folder_with_no_scores_is_named_and_the_rest_go_on(tmp_path):
    (good := tmp_path / "good.mid").write_bytes(SAMPLES[".mid"])
    (empty := tmp_path / "empty").mkdir()
    errors = []
    assert len(read_scores([empty, good], on_error=errors.append)) == 1
    assert [f"{empty} holds no file" in str(error) for error in errors] == [True]
    with pytest.raises(MusiclibError, match="holds no file"):
        read_scores([empty], on_error=errors.append)


def test_small_reads_keep_the_cache_within_its_size(tmp_path, monkeypatch):
    monkeypatch.setenv("MUSICLIB_CACHE", str(tmp_path))
    monkeypatch.setattr(cache, "_MOST_BYTES", 0)
    monkeypatch.setattr(batch, "_STORES_PER_TRIM", 2)
    for number in range(40):
        (path := tmp_path / f"{number}.mid").write_bytes(SAMPLES[".mid"])
        read_scores([path])
    assert len(list((tmp_path / "scores").iterdir())) < 20


def test_a_missing_file(tmp_path):
    with pytest.raises(MusiclibError, match="No such file"):
        read_score(tmp_path / "gone.mid")


def test_accents_that_macos_keeps_apart_are_joined():
    apart = "Fu\u0308r Elise"
    titled = musicxml([note("C")], head=f"<movement-title>{apart}</movement-title>").encode()
    midi = score_bytes(Score.from_notes([(0, 1, 60)], title=apart), ".mid")
    for content, name in ((titled, "a"), (midi, "a"), (b"K:C\nC|", f"{apart}.abc")):
        assert parse_scores(content, name)[0].title == "F\xfcr Elise"


def test_byte_order_marks_do_no_harm():
    tunes = (f"X:1\nT:{name}\nK:C\n{name}|\n".encode("utf-8-sig") for name in "CD")
    assert [each.title for each in parse_scores(b"".join(tunes), "joined")] == ["C", "D"]
    declared = '\n<?xml version="1.0"?>' + musicxml([note("C")])
    assert len(parse_scores(declared.encode("utf-8-sig"), "a")[0]) == 1
