import itertools

import pytest

from tests.testing.browser import Report, chromium


@pytest.fixture(scope="session")
def browser():
    with chromium() as running:
        yield running


@pytest.fixture
def open_folder(browser):
    """Opens a run folder's page. The test fails on any console message or request from it."""
    reports = []

    def opened(folder, **options):
        page = browser.new_page(**{"viewport": {"width": 1280, "height": 900}, **options})
        reports.append(Report(page, folder))
        return reports[-1]

    yield opened
    for report in reports:
        report.page.close()
    assert [fault for report in reports for fault in report.faults] == []


@pytest.fixture
def report_of(open_folder, tmp_path):
    """Runs a program with some arguments, and opens the page that it saved."""
    numbers = itertools.count()

    def made(program, *arguments, status=0):
        folder = tmp_path / f"run{next(numbers)}"
        program(*arguments, "--out", folder, status=status)
        return open_folder(folder)

    return made
