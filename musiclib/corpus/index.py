"""Ranked search of short records by their words."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from itertools import pairwise

from musiclib.corpus.terms import folded, stem, terms

Field = tuple[str, float]  # A text, and the weight of a match in it.

# How well a word matches: as written, as another form of the same word, or only by its start.
_EXACT, _SAME_STEM, _PREFIX = 1.0, 0.9, 0.2
_PHRASE_BONUS = 2.0
_SHORTEST_FOLDED_PREFIX = 5  # With fewer letters, "blue" would find "Blumen".
# These need not match, so that "the trout" and "sonata no 14 by beethoven" find their scores.
_OPTIONAL = frozenset({"the", "by", "in", "of", "and", "for", "from", "no"})


class Index:
    """An inverted index of records, each of which is a few weighted texts."""

    def __init__(self, records: Iterable[Sequence[Field]]) -> None:
        self._weights: dict[str, dict[int, float]] = defaultdict(dict)  # by term, then record
        self._texts: list[list[list[str]]] = []
        known: dict[str, list[str]] = {}  # Composers and collections recur.
        for number, fields in enumerate(records):
            self._texts.append([])
            for text, weight in sorted(fields, key=lambda field: field[1]):
                if text not in known:
                    known[text] = terms(text)
                self._texts[number].append(known[text])
                for term in known[text]:
                    self._weights[term][number] = weight  # The heaviest field comes last.
        self._forms = {term: (stem(term), folded(term)) for term in self._weights}

    def search(self, query: str) -> dict[int, float]:
        """Score the records that match every word of a query.

        Returns
        -------
        dict
            Each record's score by its position. Words count by their field's weight and by how
            well they match, and neighbours in the query count more where they are neighbours.
        """
        wanted = terms(query)
        required = {term for term in wanted if stem(term) not in _OPTIONAL} or set(wanted)
        if not wanted:
            return {}
        scores = dict.fromkeys(range(len(self._texts)), 0.0)
        for term in sorted(set(wanted), key=lambda each: (each not in required, each)):
            if not scores:
                break
            found = self._matches(term)
            scores = {
                number: score + found.get(number, 0) * (1 if term in required else _PREFIX)
                for number, score in scores.items()
                if number in found or term not in required
            }
        if phrases := _pairs(wanted):
            for number in scores:
                held = set().union(*map(_pairs, self._texts[number]))
                scores[number] += _PHRASE_BONUS * len(phrases & held)
        return scores

    def _matches(self, wanted: str) -> dict[int, float]:
        wanted_stem, wanted_folded = stem(wanted), folded(wanted)
        found: dict[int, float] = {}
        for term, (term_stem, term_folded) in self._forms.items():
            if term_stem == wanted_stem:
                quality = _EXACT if term == wanted else _SAME_STEM
            elif not wanted.isdigit() and (
                term.startswith(wanted)
                or (
                    len(wanted_folded) >= _SHORTEST_FOLDED_PREFIX
                    and term_folded.startswith(wanted_folded)
                )
            ):
                quality = _PREFIX
            else:
                continue
            for number, weight in self._weights[term].items():
                found[number] = max(found.get(number, 0), quality * weight)
        return found


def _pairs(text: list[str]) -> set[tuple[str, str]]:
    return set(pairwise(each for each in map(stem, text) if each not in _OPTIONAL))
