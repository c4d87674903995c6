import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import branewalk as bw
from branewalk.models.gridworlds.mazes import read_maze

ROWS = ["S.#.", ".P..", "#..E"]


def test_a_maze_is_a_landscape_with_the_first_row_on_top():
    maze = bw.load("gridworld", maze=ROWS)
    assert maze.start == (1, 3)
    kinds = [maze.exact.kind(point) for point in [(2, 3), (3, 3), (2, 2), (4, 1), (0, 1)]]
    assert kinds == ["consistent", "wall", "pitfall", "exit", "wall"]


def test_ruehles_maze_has_his_rules():
    assert bw.load("gridworld").episodes == bw.Episodes(-1, -2, -50, 100, discount=0.9)


@pytest.mark.parametrize(
    "text",
    [
        "S.#.\n.P..\n#..E",
        "\ufeffS.#.\r\n.P..\r\n#..E\r\n\r\n",
        "\n  s.#.\n\n  .p..  \n  #..e\n",
        "S . # .\n. P . .\n# . . E\n",
        "```\nS.#.\n.P..\n#..E\n```\n",
        "sep=;\nS;.;#;.\n.;P;.;.\n#;.;.;E\n;;;\n",
        '"S",".","#","."\n".","P",".","."\n"#",".",".","E"\n',
        "# My first maze\nS.#.\n.P..\n#..E\n\nS = start, E = exit, P = pitfall\n",
    ],
)
def test_a_maze_file_is_read_as_people_type_it(tmp_path, text):
    (tmp_path / "maze.txt").write_bytes(text.encode())
    assert read_maze(tmp_path / "maze.txt") == ROWS


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("S.X.\n.P..\n#..E", "line 1: 'X' is no cell"),
        ("S.#.\n.P..\n#..E\nxo..", "line 4: 'X' is no cell"),
        ("S.#.\nsome words\n#..E", "line 2"),
        ("S.#.\n.P.\n#..E", "line 2: this row has 3 cells"),
        ("S E\n# #", "empty cells blank"),
        ("..E", "0 starts"),
        ("S.S.E", "2 starts"),
        ("S..", "no exit"),
        ("", "0 starts"),
        ("S" + "." * 1000 + "E", "the limit is 1,000"),
    ],
)
def test_a_faulty_maze_is_refused_with_its_cause(tmp_path, text, message):
    (tmp_path / "maze.txt").write_text(text)
    with pytest.raises(bw.InputError, match=message):
        read_maze(tmp_path / "maze.txt")


@pytest.mark.parametrize(
    ("parameters", "message"),
    [
        ({"maze": "nowhere.txt"}, "No such file"),
        ({"maze": ROWS, "size": 5}, "not both"),
        ({"seed": 3}, "set its size"),
        ({"size": 5000}, "at most 1,000"),
        ({"slip": 2}, "slip must be a number from 0 to 1"),
        ({"pitfall_ends": "yes"}, "true or false"),
    ],
)
def test_bad_parameters_are_refused(parameters, message):
    with pytest.raises(bw.InputError, match=message):
        bw.load("gridworld", **parameters)


@settings(max_examples=25, deadline=None, derandomize=True)
@given(st.integers(2, 20), st.integers(2, 20), st.integers(0, 1000), st.booleans())
def test_the_best_policy_of_a_random_maze_heads_for_its_exit(width, height, seed, pitfall_ends):
    maze = bw.load("gridworld", size=[width, height], seed=seed, pitfall_ends=pitfall_ends)
    assert bw.shortest_route(maze)[-1] == (width, 1)
    assert bw.plan(maze).route_end == "exit"


def test_the_seed_decides_a_random_maze():
    first, again, other = (list(bw.graph(bw.load("gridworld", size=9, seed=seed))) for seed in (1, 1, 2))
    assert first == again != other
