import os
from pathlib import Path

import pytest
from hypothesis import settings

settings.register_profile("quick", max_examples=40, derandomize=True, deadline=None, database=None)
settings.load_profile("quick")


@pytest.fixture(scope="session", autouse=True)
def private_folders(tmp_path_factory):
    """Keep the tests out of the user's own cache and library."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("MUSICLIB_CACHE", str(tmp_path_factory.mktemp("cache")))
        patch.setenv("MUSICLIB_LIBRARY", str(tmp_path_factory.mktemp("library")))
        yield


@pytest.fixture(scope="session")
def cases():
    """The folder of small inputs that break other tools."""
    return Path(__file__).parent / "cases"


@pytest.fixture(scope="session")
def data():
    """The folder of outside scores and recordings."""
    if not (folder := os.environ.get("MUSICLIB_TEST_DATA")):
        pytest.skip("MUSICLIB_TEST_DATA does not name the folder of outside data")
    return Path(folder).resolve()


def pytest_addoption(parser):
    parser.addoption("--fail-on-skip", action="store_true", help="count a skipped test as failed")
    parser.addoption("--network", action="store_true", help="also run the real downloads")
    parser.addoption("--training", action="store_true", help="also run what needs PyTorch")


def pytest_collection_modifyitems(config, items):
    """Leave out the tests of each optional kind unless asked for them, whatever ``-m`` says."""
    for kind in ("network", "training"):
        if not config.getoption(kind):
            unwanted = [item for item in items if item.get_closest_marker(kind)]
            items[:] = [item for item in items if item not in unwanted]
            config.hook.pytest_deselected(items=unwanted)


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(item):
    report = yield
    if report.skipped and item.config.getoption("fail_on_skip"):
        report.outcome = "failed"
    return report
