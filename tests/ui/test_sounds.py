"""Sounds that are made on request, without a browser."""

import asyncio
from concurrent.futures import ThreadPoolExecutor

import pytest
from starlette.routing import Router

from musiclib.ui.server import memory, sounds

CONTENT = bytes(range(100))


@pytest.fixture
def get():
    """Asks the route for a path, and gives the status, headers and body."""
    app = Router([sounds.SOUND_ROUTE])

    def request(path, wanted=""):
        sent = []

        async def send(message):
            sent.append(message)

        headers = [(b"range", wanted.encode())]
        scope = {"type": "http", "method": "GET", "path": path, "headers": headers}
        with ThreadPoolExecutor(1) as thread:  # Playwright leaves a loop running in this one.
            thread.submit(asyncio.run, app(scope, None, send)).result()
        return sent[0]["status"], dict(sent[0]["headers"]), sent[1]["body"]

    return request


def test_a_sound_is_made_once_when_asked_for_and_is_gone_with_its_last_holder(get):
    made = []
    mine = sounds.offer("tune", lambda: made.append(1) or CONTENT)
    yours, other = sounds.offer("tune", pytest.fail), sounds.offer("other", lambda: b"other")
    url = mine.url
    assert not made
    assert get(url)[2] == get("/~/+" + yours.url)[2] == CONTENT
    assert (made, get(other.url)[2]) == ([1], b"other")
    del mine
    assert get(url)[0] == 200
    del yours
    assert get(url)[0] == 404


def test_a_sound_makes_way_for_other_work_and_is_made_again(get, monkeypatch):
    sound = sounds.offer("tune", lambda: CONTENT)
    get(sound.url)
    with monkeypatch.context() as full:
        full.setattr(memory, "has_room", lambda _: False)
        with pytest.raises(memory.MemoryFullError):
            memory.make_room(1)
        assert get(sound.url)[0] == 503
    assert get(sound.url)[2] == CONTENT


@pytest.mark.parametrize(
    ("wanted", "place", "body"),
    [
        ("bytes=0-1", b"bytes 0-1/100", CONTENT[:2]),
        ("bytes=0-0", b"bytes 0-0/100", CONTENT[:1]),
        ("bytes=90-", b"bytes 90-99/100", CONTENT[90:]),
        ("bytes=90-500", b"bytes 90-99/100", CONTENT[90:]),
        ("bytes=9-3", None, CONTENT),
        ("nonsense", None, CONTENT),
    ],
)
def test_a_browser_can_ask_for_part_of_a_sound(get, wanted, place, body):
    sound = sounds.offer("tune", lambda: CONTENT)
    status, headers, found = get(sound.url, wanted)
    assert (status, headers.get(b"content-range"), found) == (206 if place else 200, place, body)
