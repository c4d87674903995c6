import re
import sqlite3
from pathlib import Path

from branewalk.campaigns import store
from branewalk.campaigns.storage.database import connected

# Red Hat 8 has SQLite 3.26, and JSON is optional there.
LATER_SQL = (
    r"sqlite_schema|MATERIALIZED|RETURNING|STRICT|NULLS (FIRST|LAST)|DROP COLUMN|\b(iif|json_extract)\(|->>"
)


def test_the_sql_uses_nothing_that_came_after_sqlite_3_26():
    sources = list(Path(store.__file__).parent.rglob("*.py"))
    assert any("SELECT" in path.read_text("utf-8") for path in sources)
    assert [path.name for path in sources if re.search(LATER_SQL, path.read_text("utf-8"))] == []


def test_options_of_connect_go_by_keyword_as_python_3_15_demands(tmp_path, monkeypatch):
    connect = sqlite3.connect
    monkeypatch.setattr(sqlite3, "connect", lambda address, /, **options: connect(address, **options))
    with connected(tmp_path / "s.db", writing=True) as database:
        assert database.execute("SELECT count(*) FROM vacua").fetchall() == [(0,)]
