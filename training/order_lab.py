"""Run the order lab on every built-in set, so that the page need not.

Run ``python -m training.order_lab`` after changing a model, a built-in set or how scores are read.
"""

import json
from dataclasses import asdict

from musiclib.corpus.builtin import BUILTIN_SETS, builtin_set
from musiclib.files import replace_file
from musiclib.generation.order_lab import ARTICLE_SIZES, LAB_FILE, OrderCurve, order_lab
from musiclib.models.registry import MELODY_MODELS

MODELS = (*MELODY_MODELS, "network")


def measure(set_name: str, model: str) -> list[OrderCurve]:
    """Six draws hold out each of a set's pieces once. The network alone is only a reference."""
    sizes = ARTICLE_SIZES if model in MELODY_MODELS else ARTICLE_SIZES[-1:]
    return order_lab(builtin_set(set_name), model=model, sizes=sizes, draws=6, tunes=2)


def main() -> None:
    sets = {
        name: {model: list(map(asdict, measure(name, model))) for model in MODELS}
        for name in BUILTIN_SETS
    }
    replace_file(LAB_FILE, f"{json.dumps({'version': 1, 'sets': sets})}\n".encode())


if __name__ == "__main__":
    main()
