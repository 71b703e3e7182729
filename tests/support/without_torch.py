"""Where there is no torch, as under Wine, a test that turns out to need it is skipped."""

import re

import pytest

_NEEDS_TORCH = re.compile(r"No module named '(torch|torchvision)'|GPU edition")


def _skip_if_it_needs_torch(report, path):
    said = f"{report.longrepr}"
    errors = "\n".join(line for line in said.splitlines() if line.startswith("E "))
    if report.failed and _NEEDS_TORCH.search(errors + report.capstderr):
        report.outcome, report.longrepr = "skipped", (str(path), 0, "needs torch")
    return report


@pytest.hookimpl(wrapper=True)
def pytest_make_collect_report(collector):
    return _skip_if_it_needs_torch((yield), collector.path)


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(item):
    return _skip_if_it_needs_torch((yield), item.path)
