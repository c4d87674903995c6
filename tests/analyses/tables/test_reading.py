import json

import pandas as pd
import pytest
from landscape_files import from_toml

from branewalk import InputError
from branewalk.analyses.tables.reading.rows import TableReader

POINTS = [(-8, 7, 1), (2**53 + 1, 0, -3)]
BIG = 2**53 + 1


@pytest.fixture(scope="module")
def landscape():
    made = from_toml(
        "[coordinates]\nq = { range = [-9, 9], shape = 2 }\nx = [-9, 9]\n[observables]\nr = 'x/2'"
    )
    made.readers["stacks"] = json.loads
    return made


def read(tmp_path, landscape, text, name="table.csv"):
    (tmp_path / name).write_bytes(text.encode() if isinstance(text, str) else text)
    return [row for (row,) in TableReader(landscape).file(tmp_path / name)]


@pytest.mark.parametrize(
    "text",
    [
        f"q_0,q_1,x\n-8,7,1\n{BIG},0,-3\n",
        f"\ufeffsep=;\r\nX;Q_0;Q_1;\r\n1,0;-8;7;\r\n;;;\r\n-3;{BIG};0;\r\n",
        f"Table 3: charges, as printed\n\nq[0]\tq[1]\tx\tnote\n−8\t+7\t1.0\n{BIG}\t0\t'-3\tnew\n",
        f"# q0  q1   x\n -8   7   1\n# the second\n {BIG}   0  -3  \n",
        f"| $q_0$ | $q_1$ | x |\n|---|:---:|---|\n| -8 | 7 | 1 |\n| {BIG} | 0 | -3 |\n",
        f'name,q,x\n#1,"(-8, 7)",1\nname,q,x\n#2,"[{BIG}, 0]",-3\n',
        f"Q 0,Q 1,X\n-8,7,1\n{BIG},0,-3\n",
        f"-8, 7, 1\n{BIG}, 0.000e+00, -3E+00",
        f'model,stacks\nA,"[[-8,7],[1]]"\nB,"[[{BIG},0],[-3]]"\n',
        f"The stacks of our models\nStacks\n[[-8, 7], [1]]\n[[{BIG}, 0], [-3]]\n",
        f"q_0,q_1,x,note\n-8,7,1,Cvetič\n{BIG},0,-3,\n".encode("cp1250"),
    ],
    ids=range(11),
)
def test_a_table_as_people_type_and_save_it(tmp_path, landscape, text):
    assert [row.point for row in read(tmp_path, landscape, text)] == POINTS


def test_parquet_json_lines_and_data_frames_stay_exact(tmp_path, landscape):
    frame = pd.DataFrame(POINTS, columns=["q_0", "q_1", "x"]).assign(r=["1/2", None], weight=0.5)
    frame.to_parquet(tmp_path / "table.parquet")
    frame.to_json(tmp_path / "table.jsonl", orient="records", lines=True)
    expected = [[(POINTS[0], {"r": "1/2"}, "")], [(POINTS[1], {}, "")]]
    assert list(TableReader(landscape).frame(frame)) == expected
    for name in ("table.parquet", "table.jsonl"):
        assert list(TableReader(landscape).file(tmp_path / name)) == expected


def test_letter_case_counts_where_it_tells_names_apart(tmp_path):
    landscape = from_toml("[coordinates]\nN = [0, 9]\nn = [0, 9]")
    assert read(tmp_path, landscape, "n,N\n1,2")[0].point == (2, 1)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("q_1,y,x\n1,2,3", "needs the columns q_0, or one column stacks"),
        ("q_0,q_1,x\n1,2,3\n1,,3", "line 3: q_1 is blank"),
        ("q_0,q_1,x\n1,2,2.5", "line 2: x is '2.5'"),
        ("q_0,q_1,x\n1,2,9.00720E+15", "plain digits"),
        ("q_0;q_1;x\n1;2;1.000", "thousands"),
        ("q_0,q_1,x\n1,2,1,000", "4 cells under 3 headings"),
        ("q_0,q_1,x\n(8),2,1", "q_0 is '.8.'"),
        ("q,x\n(8) (7),1", "q is '.8.'"),
        ("q_0,q_1,x\n####,2,1", "q_0 is '####'"),
        ("id q_0 q_1 x\n1 2 3", "a cell is missing"),
        ("q_0,q_1,x,x\n1,2,3,4", "both named x"),
        ('q,q_0,x\n"1,2",3,4', "different values"),
        ('stacks\n"[1,2]"', "3 coordinates, not 2"),
        ('q_0,q_1,x,note\n1,2,3,"unclosed\n4,5,6,\n', "quote"),
        ("q_0,q_1,x\n1,2,3".encode("utf-16"), "UTF-8"),
    ],
    ids=range(15),
)
def test_what_cannot_be_read_for_certain_is_refused(tmp_path, landscape, text, message):
    with pytest.raises(InputError, match=f"table.csv: .*{message}"):
        read(tmp_path, landscape, text)


@pytest.mark.parametrize("name", ["table.parquet", "table.jsonl", "table.xlsx"])
def test_a_file_that_is_not_what_its_name_says(tmp_path, landscape, name):
    with pytest.raises(InputError, match=name):
        read(tmp_path, landscape, "q_0,q_1,x\n1,2,3", name)
