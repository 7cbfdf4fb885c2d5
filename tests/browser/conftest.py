import pytest

from benchmarks.browser import CHROMIUM, chromium, open_page, serve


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


@pytest.fixture
def visit(browser, server):
    """Opens a path as a new visitor. No page may end the test showing an exception."""
    pages = []

    def open_path(path, *, url=server.url, **device):
        pages.append(open_page(browser, url + path, **device))
        return pages[-1]

    yield open_path
    exceptions = [page.get_by_test_id("stException").all_inner_texts() for page in pages]
    for page in pages:
        page.close()
    assert not any(exceptions)
