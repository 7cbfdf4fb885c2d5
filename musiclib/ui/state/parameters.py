"""Link parameters: settings that can be read from, and written to, a page's address."""

import math
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from typing import Generic, TypeVar

Value = TypeVar("Value")
Quantity = TypeVar("Quantity", bound=float | None)


class Parameter(ABC, Generic[Value]):
    """One visitor's value for a setting.

    A ``shared`` parameter serves several pages, so an address that is silent on it leaves it alone.
    """

    def __init__(self, name: str, default: Value, *, shared: bool = False) -> None:
        self.name = name
        self.default = self.value = default
        self.shared = shared
        self.on_edit: Callable[[], object] = lambda: None

    def set(self, value: Value) -> None:
        """Change the value, as the visitor asks, and whatever follows from that."""
        self.value = value
        self.on_edit()

    def read(self, texts: list[str]) -> None:
        """Take the value that an address gives. Nonsense counts as the default."""
        if texts or not self.shared:
            self.value = self.default
        if texts:
            with suppress(ValueError):
                self.value = self.parse(texts)

    def written(self) -> list[str]:
        """What an address says of this parameter: nothing, if it has its default."""
        texts = self.format(self.value)
        return [] if texts == self.format(self.default) else texts

    @abstractmethod
    def parse(self, texts: list[str]) -> Value:
        """The value of the texts given under this name. Raises ``ValueError`` for nonsense."""

    def format(self, value: Value) -> list[str]:
        """The texts that ``parse`` reads back."""
        return [str(value)]


class Number(Parameter[Quantity]):
    """A number from ``low`` to ``high``, whole if they are. A default of None allows no number."""

    def __init__(self, name: str, default: Quantity, low: float, high: float) -> None:
        super().__init__(name, default)
        self.low, self.high = low, high

    def parse(self, texts: list[str]) -> Quantity:
        if math.isnan(number := float(texts[-1])):
            raise ValueError(number)
        return type(self.low)(min(max(number, self.low), self.high))  # type: ignore[return-value]


class Flag(Parameter[bool]):
    """On or off."""

    def parse(self, texts: list[str]) -> bool:
        return bool(["false", "true"].index(texts[-1].lower()))

    def format(self, value: bool) -> list[str]:
        return [str(value).lower()]


class Text(Parameter[str]):
    """Typed text, at first empty."""

    def __init__(self, name: str, *, max_chars: int) -> None:
        super().__init__(name, "")
        self.max_chars = max_chars

    def parse(self, texts: list[str]) -> str:
        return texts[-1][: self.max_chars]


class Choice(Parameter[Value]):
    """One of some options, by default the first. A mapping gives each option's label."""

    def __init__(
        self,
        name: str,
        options: Iterable[Value] | Mapping[Value, str],
        default: Value | None = None,
        *,
        shared: bool = False,
    ) -> None:
        self.labels: dict[Value, str] = (
            dict(options) if isinstance(options, Mapping) else {each: str(each) for each in options}
        )
        first = next(iter(self.labels))
        super().__init__(name, first if default is None else default, shared=shared)

    def parse(self, texts: list[str]) -> Value:
        for option, label in self.labels.items():
            if texts[-1].casefold() in (label.casefold(), str(option).casefold()):
                return option
        raise ValueError(texts[-1])

    def format(self, value: Value) -> list[str]:
        return [self.labels[value]]


class Choices(Parameter[tuple[str, ...]]):
    """Any number of some options."""

    def __init__(self, name: str, options: Iterable[str], default: tuple[str, ...] = ()) -> None:
        super().__init__(name, default)
        self.options = dict.fromkeys(options)

    def set(self, value: Iterable[str]) -> None:
        super().set(tuple(value))

    def parse(self, texts: list[str]) -> tuple[str, ...]:
        known = tuple(dict.fromkeys(each for each in texts if each in self.options))
        if any(texts) and not known:
            raise ValueError(texts)
        return known

    def format(self, value: tuple[str, ...]) -> list[str]:
        return list(value) or [""]


class Link:
    """A page's parameters, each declared once, as an attribute."""

    def __init__(self, _visitor: object) -> None:
        pass

    def parameters(self) -> list[Parameter]:
        """All of them, in the order declared."""
        return [each for each in vars(self).values() if isinstance(each, Parameter)]

    def read(self, query: Mapping[str, list[str]]) -> None:
        """Take the settings of an address. A bare one, as the menu gives, keeps those in force."""
        if any(each.name in query for each in self.parameters()):
            for each in self.parameters():
                each.read(query.get(each.name, []))

    def query(self) -> dict[str, list[str]]:
        """The query that reproduces these settings."""
        return {each.name: texts for each in self.parameters() if (texts := each.written())}
