"""A visitor without a browser, who sends the server what a browser would.

Thirty tabs of Chromium would take the cores that the server is measured on. This speaks
Streamlit's websocket protocol instead, uploads over HTTP, and fetches every picture and sound.
"""

import json
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any
from urllib.parse import urlsplit

import requests
from streamlit.proto.Alert_pb2 import Alert
from streamlit.proto.BackMsg_pb2 import BackMsg
from streamlit.proto.Common_pb2 import DoubleArray, FileURLsRequest, StringArray
from streamlit.proto.ForwardMsg_pb2 import ForwardMsg
from streamlit.proto.WidgetStates_pb2 import WidgetState
from websockets.sync.client import ClientConnection, connect

from benchmarks.controls import PATIENCE_S, Answer, Control

_XSRF_COOKIE = "_streamlit_xsrf"


class WebsocketTab:
    """One session. ``elements`` holds the kind and message of all that its page shows."""

    def __init__(self, url: str, socket: ClientConnection, http: requests.Session) -> None:
        self.elements: dict[tuple[int, ...], tuple[str, Any]] = {}  # by place
        self._url, self._socket, self._http = url, socket, http
        self._session_id = self._page = self._query = ""
        self._states: dict[str, WidgetState] = {}  # of the widgets that were changed, by id
        self._cached: dict[str, ForwardMsg] = {}
        self._fetched: set[str] = set()

    def go_to(self, link: str) -> Answer:
        """Open a page, given its path and query."""
        self._page, self._query = urlsplit(link).path.strip("/"), urlsplit(link).query
        self._states = {}
        return self._rerun(time.perf_counter())

    def use(self, control: Control) -> Answer:
        """Change a control, and wait for the page and for any job that this starts."""
        if control.kind == "page":
            return self.go_to(control.label.lower())
        start, state = time.perf_counter(), self._changed_state(control)
        self._states[state.id] = state
        return self._rerun(start)

    def errors(self) -> list[str]:
        """The exceptions and error messages on the page."""
        alerts = [each.body for each in self._all("alert") if each.format == Alert.ERROR]
        turned_away = [each.body for each in self._all("heading") if "is full" in each.body]
        return alerts + turned_away + [each.message for each in self._all("exception")]

    def _all(self, *kinds: str) -> list[Any]:
        return [each for _, (kind, each) in sorted(self.elements.items()) if kind in kinds]

    def _find(self, kinds: tuple[str, ...], matches: Callable[[Any], bool]) -> Any:
        if not (found := [each for each in self._all(*kinds) if matches(each)]):
            raise LookupError(f"/{self._page} has no such {' or '.join(kinds)}.")
        return found[0]

    def _changed_state(self, control: Control) -> WidgetState:
        def labelled(*kinds: str) -> Any:
            return self._find(kinds, lambda each: each.label.lstrip("*").startswith(control.label))

        value: Any = control.value
        match control.kind:
            case "button":
                return WidgetState(id=labelled("button").id, trigger_value=True)
            case "menu":
                menu = labelled("selectbox")
                option = next(each for each in menu.options if value in each)
                return WidgetState(id=menu.id, string_value=option)
            case "text":
                return WidgetState(id=labelled("text_input").id, string_value=value)
            case "switch":
                switch = labelled("checkbox")
                state = self._states.get(switch.id, WidgetState(bool_value=switch.default))
                return WidgetState(id=switch.id, bool_value=not state.bool_value)
            case "option":
                return self._option(control.label)
            case "fold":
                return WidgetState(id=labelled("expandable").id, bool_value=True)
            case "tab":
                return WidgetState(id=self._all("tab_container")[0].id, string_value=control.label)
            case "slider":
                return self._moved(labelled("slider"), steps=value)
            case "picture":
                return _event(self._component("player"), column=value)
            case "note":
                page = json.loads((editor := self._component("editor")).bytes)
                page["sketch"]["notes"][0][2] = value
                number = page["answered"] + 1
                return _event(editor, number=number, sketch=page["sketch"], selection=None)
            case _:
                return self._uploaded(labelled("file_uploader").id, value.name, value.read_bytes())

    def _component(self, name: str) -> Any:
        return self._find(("bidi_component",), lambda each: each.component_name.endswith(name))

    def _option(self, text: str) -> WidgetState:
        for radio in self._all("radio"):
            if text in radio.options:
                return WidgetState(id=radio.id, string_value=text)
        row = self._find(("button_group",), lambda row: text in (e.content for e in row.options))
        return WidgetState(id=row.id, string_array_value=StringArray(data=[text]))

    def _moved(self, slider: Any, steps: int) -> WidgetState:
        state, options = self._states.get(slider.id), list(slider.options)
        if options:
            at = options.index(state.string_array_value.data[0]) if state else slider.default[0]
            return WidgetState(
                id=slider.id, string_array_value=StringArray(data=[options[int(at) + steps]])
            )
        at = state.double_array_value.data[0] if state else slider.default[0]
        return WidgetState(
            id=slider.id, double_array_value=DoubleArray(data=[at + steps * slider.step])
        )

    def _uploaded(self, uploader_id: str, name: str, content: bytes) -> WidgetState:
        asking = FileURLsRequest(request_id=name, file_names=[name], session_id=self._session_id)
        self._socket.send(BackMsg(file_urls_request=asking).SerializeToString())
        while not (message := self._receive()).HasField("file_urls_response"):
            pass
        (urls,) = message.file_urls_response.file_urls
        self._http.put(
            self._url + urls.upload_url,
            files={"file": (name, content)},
            headers={"X-Xsrftoken": self._http.cookies[_XSRF_COOKIE]},
            timeout=PATIENCE_S,
        ).raise_for_status()
        state = self._states.get(uploader_id, WidgetState(id=uploader_id))
        state.file_uploader_state_value.uploaded_file_info.add(
            name=name, size=len(content), file_id=urls.file_id, file_urls=urls
        )
        return state

    def _rerun(self, start: float) -> Answer:
        request = BackMsg()
        client = request.rerun_script
        client.page_name, client.query_string = self._page, self._query
        client.widget_states.widgets.extend(self._states.values())
        client.cached_message_hashes.extend(list(self._cached)[-20:])
        self._socket.send(request.SerializeToString())
        while not self._take(self._receive()):
            pass
        shown = {getattr(each, "id", None) for _, each in self.elements.values()}
        self._states = {
            key: each
            for key, each in self._states.items()
            if key in shown and not each.trigger_value
        }
        self._fetch([image.url for each in self._all("imgs") for image in each.imgs])
        shown_s = time.perf_counter() - start
        self._fetch([each.url for each in self._all("audio")])
        return Answer(shown_s, time.perf_counter() - start)

    def _receive(self) -> ForwardMsg:
        message = ForwardMsg.FromString(self._socket.recv(PATIENCE_S, decode=False))
        if message.ref_hash:
            message.delta.CopyFrom(self._cached[message.ref_hash].delta)
        elif message.metadata.cacheable:
            self._cached[message.hash] = message
        return message

    def _take(self, message: ForwardMsg) -> bool:
        """Note what a message shows. Returns whether the page has finished."""
        match message.WhichOneof("type"):
            case "new_session":  # which opens every run
                self._session_id, self.elements = message.new_session.initialize.session_id, {}
            case "page_info_changed":
                self._query = message.page_info_changed.query_string
            case "delta":
                delta = message.delta
                holder = delta.add_block if delta.HasField("add_block") else delta.new_element
                if kind := holder.WhichOneof("type"):
                    self.elements[tuple(message.metadata.delta_path)] = kind, getattr(holder, kind)
            case "script_finished":
                return message.script_finished != ForwardMsg.FINISHED_EARLY_FOR_RERUN
        return False

    def _fetch(self, paths: list[str]) -> None:
        for path in paths:
            if path.startswith("/") and path not in self._fetched:
                self._http.get(self._url + path, timeout=PATIENCE_S).raise_for_status()
                self._fetched.add(path)


def _event(component: Any, **fields: object) -> WidgetState:
    event = {"id": time.time(), **fields}
    return WidgetState(id=component.id, json_value=json.dumps({"event": event}))


@contextmanager
def websocket_tab(url: str, link: str = "") -> Iterator[WebsocketTab]:
    """A new session on the server at ``url``, once it shows the page of this path and query."""
    with requests.Session() as http:
        http.trust_env = False  # no proxy
        http.get(f"{url}/_stcore/health", timeout=PATIENCE_S)  # which sets the XSRF cookie
        stream = url.replace("http", "ws", 1) + "/_stcore/stream"
        with connect(
            stream, proxy=None, open_timeout=PATIENCE_S, max_size=None, max_queue=None
        ) as socket:
            (tab := WebsocketTab(url, socket, http)).go_to(link)
            yield tab
