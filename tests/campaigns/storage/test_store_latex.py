import gzip
from pathlib import Path

import branewalk


def test_a_store_that_holds_no_code_is_sorted_and_set_as_in_papers(tmp_path):
    packed = Path(__file__).with_name("format-1") / "results.db.gz"
    (tmp_path / "results.db").write_bytes(gzip.decompress(packed.read_bytes()))
    store = branewalk.open_store(tmp_path / "results.db")
    most = store.vacua("pati-salam")["higgs"].max()
    assert store.export(tmp_path / "d6.tex", "pati-salam", sort=["-higgs"], limit=1) == 1
    assert f"$n_H={most}$" in (tmp_path / "d6.tex").read_text()
    assert branewalk.check("pati-salam", tmp_path / "d6.tex").passed
    store.export(tmp_path / "all.tex", sort=["step"])
    text = (tmp_path / "all.tex").read_text()
    assert r"V=\left(\begin{array}{rrrrr}" in text
    assert r"\mathrm{U}(4)\times" in text
    assert " & triangles & " in text or "\ntriangles & " in text
