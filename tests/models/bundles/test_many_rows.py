"""A search of a threefold with many rows does not wait for stacking, whose code would be enormous."""

import pytest

import branewalk as bw
from branewalk.agents.stacking import level_code

# CICYs 548 and 949 of Candelas, Dale, Lütken and Schimmrigk, Nucl. Phys. B298 (1988) 493. A digit is an entry.
THREEFOLDS = [
    (
        "1110000000000 1001000010000 1000100001000 1000010001000 1000001000100 "
        "1000000100010 2000110000001 2000001101000 2101000000001 3010000010110 ",
        8,
    ),
    (
        "1110000000 1101000000 1000100010 1000010001 1000001010 1000000101 2000010110 2011000001 2100101000 ",
        3,
    ),
]


@pytest.mark.parametrize(("rows", "max_charge"), THREEFOLDS)
def test_models_come_before_any_stacking_is_compiled(rows, max_charge, monkeypatch):
    monkeypatch.setattr(level_code, "load_generated", lambda source: pytest.fail("stacking was compiled"))
    configuration = [list(map(int, row)) for row in rows.split()]
    landscape = bw.load("line-bundles", configuration=configuration, order=2, max_charge=max_charge)
    result = bw.search(landscape, steps=500_000, workers=1)
    assert (result.stop, len(result.vacua) > 10) == ("steps", True)
