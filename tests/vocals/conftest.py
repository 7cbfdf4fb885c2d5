import io

import av
import numpy as np
import pytest

from musiclib.audio.decode import decode
from musiclib.files import PACKAGE_DATA


@pytest.fixture(scope="session")
def example():
    return PACKAGE_DATA / "vocal_example.mp3"


@pytest.fixture(scope="session")
def samples(example):
    """The example's first 16 seconds, at 16 kHz."""
    return decode(example, 16_000)[: 16 * 16_000]


@pytest.fixture(scope="session")
def save():
    """Writes 16 kHz samples as a file of any kind, with a video track or cover art if asked."""

    def write(samples, kind="wav", codec="pcm_s16le", rate=16_000, layout="mono", picture=None):
        file = io.BytesIO()
        with av.open(file, "w", kind) as container:
            if picture:
                video = container.add_stream(picture, 1, width=64, height=64)
                if picture == "mjpeg":
                    video.codec_context.pix_fmt = "yuvj420p"
                    video.disposition = av.stream.Disposition.attached_pic.value
            if codec:
                audio = container.add_stream(codec, rate, {"strict": "-2"}, layout=layout)
            if picture:
                image = av.VideoFrame.from_ndarray(np.zeros((64, 64, 3), np.uint8), "rgb24")
                container.mux([*video.encode(image), *video.encode(None)])
            if codec:
                frame = av.AudioFrame.from_ndarray(np.float32(samples)[None], "flt", "mono")
                frame.sample_rate, frame.pts = 16_000, 0
                container.mux([*audio.encode(frame), *audio.encode(None)])
        return file.getvalue()

    return write


@pytest.fixture
def yamnet(data, monkeypatch):
    path = data / "yamnet" / "yamnet.tflite"
    monkeypatch.setenv("MUSICLIB_YAMNET", str(path))
    return path


@pytest.fixture(scope="session")
def song(data):
    """A stretch of a real song with singing and a break."""
    path = data / "vocals/jamendolyrics/fantasma_los_rombos.opus"
    return decode(path, 16_000)[8 * 16_000 : 38 * 16_000] / 2
