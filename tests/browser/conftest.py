import pytest

from benchmarks.browser import CHROMIUM, chromium, device, open_page, serve


@pytest.fixture(scope="session")
def browser():
    if not CHROMIUM:
        pytest.skip("Chromium is not on the PATH")
    with chromium() as running:
        yield running


@pytest.fixture(scope="session")
def server(browser, private_folders):
    with serve() as running:
        yield running


@pytest.fixture(scope="session")
def devices(browser):
    """A laptop and a phone, and every address that they have asked for."""
    laptop, phone, requests = device(browser), device(browser, phone=True), []
    for each in (laptop, phone):
        each.on("request", lambda request: requests.append(request.url))
    return laptop, phone, requests


@pytest.fixture
def visit(devices, server):
    """Opens a path as a new visitor. No page may show an exception, or ask another host."""
    pages, requests = [], devices[2]
    requests.clear()

    def open_path(path, *, url=server.url, phone=False):
        pages.append(open_page(devices[phone], url + path))
        return pages[-1]

    yield open_path
    exceptions = [page.get_by_test_id("stException").all_inner_texts() for page in pages]
    for page in pages:
        page.close()
    assert not any(exceptions)
    assert not [
        url for url in requests if not url.startswith(("http://127.0.0.1:", "blob:", "data:"))
    ]
