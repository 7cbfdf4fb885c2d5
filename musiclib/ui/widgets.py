"""Widgets that show and edit the visitor's store, and own nothing themselves.

A widget's key changes whenever its value is changed from elsewhere. Setting the old key's value
would not do: a widget that is folded away in the browser sends its stale value back.
"""

import secrets
from collections.abc import Callable, Mapping, Sequence
from typing import Any, TypeVar

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from musiclib.ui.state.parameters import Choice, Choices, Flag, Number, Parameter, Text
from musiclib.ui.state.visitor import Binding, visitor

Value = TypeVar("Value")


def bind(name: str, value: Value, edit: Callable[[Value], object], *, options: object = ()) -> str:
    """The key for a widget that is given ``value`` as its default. Its edits go to ``edit``."""
    bindings = visitor().bindings
    binding = bindings.get(name)
    if not binding or (binding.value, binding.options) != (value, options):
        binding = Binding(f"{name}-{secrets.token_hex(4)}", value, value, options, edit)
    binding.edit = edit
    bindings[name] = binding
    return binding.key


def take_edits() -> None:
    """Pass on what has been changed in the browser.

    Unlike a widget's callback, this loses nothing if a newer run cuts it short.
    """
    bindings = visitor().bindings
    for name, binding in list(bindings.items()):
        value = st.session_state.get(binding.key, binding)
        if value is binding:  # no longer on the page
            del bindings[name]
        elif value != binding.value:
            binding.value = value
            binding.edit(value)


def pressed(label: str, *, key: str | None = None, **look: Any) -> bool:
    """A button. Unlike ``st.button``, it keeps a press even if that run is cut short."""
    presses, name = visitor().presses, key or label
    st.button(label, key=f"button-{name}", on_click=presses.add, args=[name], **look)
    was_pressed = name in presses
    presses.discard(name)
    return was_pressed


def slider(number: Number, label: str, **look: Any) -> None:
    """A slider over the number's range."""
    st.slider(label, number.low, number.high, number.value, key=_key(number), **look)


def number_input(number: Number, label: str, **look: Any) -> None:
    """A box for the number. One whose default is None can be emptied."""
    key, shown = _key(number), number.value
    if number.default is None:  # Only a box that starts empty can be emptied.
        st.session_state.setdefault(key, shown)
        shown = None
    st.number_input(label, number.low, number.high, shown, key=key, **look)


def toggle(flag: Flag, label: str, **look: Any) -> None:
    """A switch."""
    st.toggle(label, flag.value, key=_key(flag), **look)


def expander(flag: Flag, label: str) -> DeltaGenerator:
    """A fold that is open while the flag is on."""
    key = _key(flag)
    return st.expander(label, _first_value(flag), key=key, on_change="rerun")


def text_input(text: Text, label: str, **look: Any) -> None:
    """A box for the text."""
    st.text_input(label, text.value, text.max_chars, key=_key(text), **look)


def menu(
    name: str,
    label: str,
    options: Mapping[Value, str],
    value: Value | None,
    edit: Callable[[Value], object],
    **look: Any,
) -> None:
    """A select box of the options' labels. Nothing is selected if ``value`` is not among them."""
    shown, key = _bind_labels(name, options, value, edit)
    labels = list(options.values())
    st.selectbox(label, labels, labels.index(shown) if shown else None, key=key, **look)


def multiple_menu(
    name: str,
    label: str,
    options: Mapping[Value, str],
    values: Sequence[Value],
    edit: Callable[[tuple[Value, ...]], object],
    **look: Any,
) -> None:
    """A box for choosing any number of the options."""
    by_label, shown = {text: each for each, text in options.items()}, [options[v] for v in values]
    key = bind(
        name, shown, lambda new: edit(tuple(map(by_label.__getitem__, new))), options=options
    )
    st.multiselect(label, list(by_label), shown, key=key, **look)


def selectbox(choice: Choice, label: str, **look: Any) -> None:
    """A select box."""
    menu(_name(choice), label, choice.labels, choice.value, choice.set, **look)


def radio(choice: Choice, label: str, **look: Any) -> None:
    """A row of radio buttons."""
    labels, shown, key = _bind_choice(choice)
    st.radio(label, labels, labels.index(shown), key=key, horizontal=True, **look)


def segmented_control(choice: Choice, label: str, *, hidden: Sequence = (), **look: Any) -> None:
    """A row of buttons, of which one is pressed. The ``hidden`` options are not offered."""
    labels, shown, key = _bind_choice(choice, hidden)
    st.segmented_control(label, labels, default=shown, required=True, key=key, **look)


def select_slider(choice: Choice, label: str, **look: Any) -> None:
    """A slider over the options."""
    labels, shown, key = _bind_choice(choice)
    st.select_slider(label, labels, shown, key=key, **look)


def open_tab(choice: Choice) -> DeltaGenerator:
    """A tab for each option. Returns the one that is open."""
    labels, shown, key = _bind_choice(choice)
    tabs = st.tabs(labels, default=_first_value(choice), key=key, on_change="rerun")
    return tabs[labels.index(shown)]


def pills(choices: Choices, label: str, **look: Any) -> None:
    """A row of buttons, of which any may be pressed."""
    shown = list(choices.value)
    key = bind(_name(choices), shown, choices.set)
    st.pills(label, list(choices.options), selection_mode="multi", default=shown, key=key, **look)


def _name(parameter: Parameter) -> str:
    return f"{type(visitor().open_link).__name__}-{parameter.name}"


def _key(parameter: Parameter) -> str:
    return bind(_name(parameter), parameter.value, parameter.set)


def _first_value(parameter: Choice | Flag) -> Any:
    """For tabs and folds, which count as new ones if their default changes."""
    return visitor().bindings[_name(parameter)].first_value


def _bind_choice(choice: Choice, hidden: Sequence = ()) -> tuple[list[str], str, str]:
    options = {option: label for option, label in choice.labels.items() if option not in hidden}
    shown, key = _bind_labels(_name(choice), options, choice.value, choice.set)
    return list(options.values()), str(shown), key


def _bind_labels(
    name: str, options: Mapping[Value, str], value: Value | None, edit: Callable[[Value], object]
) -> tuple[str | None, str]:
    """The value's label and a key. Streamlit copies a widget's options, so it gets only labels."""
    by_label = {label: option for option, label in options.items()}
    shown = next((label for option, label in options.items() if option == value), None)

    def edit_label(label: str | None) -> None:
        if label in by_label:
            edit(by_label[label])

    return shown, bind(name, shown, edit_label, options=tuple(by_label))
