"""The detectors that commands and pages offer, and the protocol that each keeps.

To add one, write a module in this folder with ``load() -> Predictor``, list it here under the
module's name, and fit its calibration. Reading the registry imports no detector.
"""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from importlib import import_module
from typing import TYPE_CHECKING, Protocol

from musiclib.errors import MusiclibError

if TYPE_CHECKING:
    from numpy import ndarray


class Predictor(Protocol):
    """A detector's model, ready to run."""

    def __call__(self, blocks: "Iterable[ndarray]", /) -> "Iterator[tuple[ndarray, ndarray]]":
        """Predict a recording piece by piece, without holding all of it.

        Parameters
        ----------
        blocks : iterable of ndarray, shape (samples,)
            Float32 mono sound at ``SAMPLE_RATE``. Each block is a whole number of steps long.

        Yields
        ------
        logits : ndarray, shape (steps,)
            The uncalibrated log odds of "vocal". The last piece may run past the sound's end.
        embeddings : ndarray, shape (seconds, dimensions)
        """


@dataclass(frozen=True)
class Detector:
    """One way to find vocals.

    Attributes
    ----------
    name : str
        What ``detector=``, ``--detector`` and links call it.
    label, description : str
        A few words for a menu, and a sentence or two for its help.
    needs_download : bool
        Whether the first ``load`` on a machine uses the network.
    """

    name: str
    label: str
    description: str
    needs_download: bool = False

    def load(self) -> Predictor:
        """Make the model ready, downloading it if need be.

        Raises
        ------
        MusiclibError
            If the download fails, or LiteRT is not installed.
        """
        return import_module(f"musiclib.vocals.detectors.{self.name}").load()


DEFAULT_DETECTOR = "network"
DETECTORS = {
    detector.name: detector
    for detector in (
        Detector(
            "network",
            "Our network",
            "A small convolutional network on mel spectra, which decides ten times a second.",
        ),
        Detector(
            "yamnet",
            "Our regressor on YAMNet",
            "The method of Musixmatch's article, with our own logistic regression on the "
            "embeddings of Google's YAMNet, which is downloaded once (4 MB). It decides once a "
            "second.",
            needs_download=True,
        ),
    )
}


def find_detector(name: str) -> Detector:
    """Look up a detector by name, or raise a ``MusiclibError`` that lists the names."""
    if name not in DETECTORS:
        raise MusiclibError(f"The detector must be {' or '.join(DETECTORS)}.")
    return DETECTORS[name]
