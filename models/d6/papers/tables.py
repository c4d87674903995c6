"""Finding D6 models in a text that has a line for each stack, as the tables of papers do."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from string import ascii_lowercase
from typing import NamedTuple

from branewalk.landscape.errors import InputError
from branewalk.landscape.presentation import Cells, Passage
from branewalk.models.d6.papers.notation import CYCLE, DOUBLED, GROUP, NUMBER, WITH_M, read_stacks

_WRAPPING = [letter + torus for torus in "123" for letter in "nl"]
_ABOUT_WRAPPING = re.compile(r"wrap|cycle|tor(us|i)|^[nlm]a?[123]$|n.*[lm].*\d|^t2")
_SIZE = re.compile(r"2?n[ai]?|size|multiplicity|branes")
_MODEL = re.compile(r"model|id|no|number|vacuum")
_TITLE = re.compile(rf"(model\s*[-\w.]{{1,12}})?[\s:,;|\"]*({GROUP})?[\s,;|\"]*", re.IGNORECASE)
_INTEGER = re.compile(r"[-+]?\d{1,18}")
_MOST_LINES_OF_A_LIST = 100
_NOTHING = ("", "-", "--", "—")


class _Stack(NamedTuple):
    """`rest` holds the other cells of its line, each with its heading."""

    model: str
    label: str
    size: str
    wrapping: Sequence[str]
    rest: Sequence[tuple[str, str]]


@dataclass
class _Model:
    lines: list[int] = field(default_factory=list)
    stacks: list[_Stack] = field(default_factory=list)
    titles: Sequence[str] = ()
    group: str = ""
    is_titled: bool = False


def find_models(lines: Sequence[str], visible: int) -> Iterator[Passage]:
    """A model has at least `visible` stacks, which helps to tell where one ends if they have no labels."""
    model, titles, after_gap = _Model(), list[str](), False
    headers, end = list[int](), 0
    for position, line in enumerate(lines):
        if position < end:
            continue
        end = _end_of_list(lines, position)
        if end > position + 1 and read_stacks(whole := " ".join(lines[position:end])):
            yield from _passage(model)
            model = _Model()
            yield Passage(range(position, end), {"stacks": whole})
            continue
        end = position
        if stack := _stack(re.sub(" ?= ?", "=", line), titles):
            if model.stacks and _begins_a_model(stack, model.stacks, after_gap, visible):
                yield from _passage(model)
                model = _Model()
            model.lines += [*headers, position]
            model.stacks.append(stack)
            model.titles, headers, after_gap = titles, [], False
            continue
        after_gap = True
        if _is_header(cells := _split(line)):
            titles = cells
            (model.lines if model.is_titled else headers).append(position)
        elif (title := _TITLE.fullmatch(line.strip())) and (title[1] or title[2]):
            yield from _passage(model)
            model = _Model([position], group=title[2] or "", is_titled=True)
        elif read_stacks(line):
            yield from _passage(model)
            model = _Model()
            yield Passage([position], {"stacks": line})
    yield from _passage(model)


def _end_of_list(lines: Sequence[str], start: int) -> int:
    """The position after the line that closes the brackets which open in this one."""
    depth = 0
    for end, line in enumerate(lines[start : start + _MOST_LINES_OF_A_LIST], start + 1):
        if (depth := depth + sum(map(line.count, "[{")) - sum(map(line.count, "]}"))) <= 0:
            return end
    return start


def _begins_a_model(stack: _Stack, stacks: list[_Stack], after_gap: bool, visible: int) -> bool:
    first = stacks[0]
    if stack.model or first.model:
        return stack.model not in ("", first.model)
    if stack.label:
        return stack.label == first.label
    is_whole = len(stacks) >= visible
    return is_whole and (
        after_gap or (visible > 0 and stack.size == first.size and not _is_along_plane(stack))
    )


def _is_along_plane(stack: _Stack) -> bool:
    return stack.wrapping.count("0") >= 3


def _split(text: str) -> list[str]:
    """At the first kind of separator that stands outside brackets."""
    for separator in ("\t", r"\|", ";", ",", " +"):
        if len(cells := re.split(rf"{separator}(?![^()]*\))", text)) > 1:
            break
    return [cell.strip(' "') for cell in cells]


def _key(title: str) -> str:
    return re.sub(r"[^a-z\d']", "", title.lower().replace("*", "'"))


def _is_header(cells: Sequence[str]) -> bool:
    keys = list(map(_key, cells))
    is_named = any(_SIZE.fullmatch(key) or key in ("stack", "stacks") for key in keys)
    about = [key for key in keys if _ABOUT_WRAPPING.search(key)]
    return len(about) >= 6 or (is_named and bool(about) and not CYCLE.search(" ".join(cells)))


def _stack(line: str, titles: Sequence[str]) -> _Stack | None:
    """The stack on this line, if it holds exactly one."""
    keys, cycles = list(map(_key, titles)), list(CYCLE.finditer(line))
    about = [i for i, key in enumerate(keys) if _ABOUT_WRAPPING.search(key)]
    if len(cycles) == 1:
        before, after = line[: cycles[0].start()].rstrip(' "['), line[cycles[0].end() :].lstrip('"')
        left = [cell for cell in _split(before.strip("|")) if cell]
        right = _split("." + after)[1:]
        left_titles, right_titles = (titles[: about[0]], titles[about[-1] + 1 :]) if about else ((), ())
        named = [x for x in left_titles if x]
        padded = [""] * (len(left) - len(named)) + named[max(len(named) - len(left), 0) :]
        cells = [
            *zip(padded, left, strict=True),
            *zip([*right_titles, *[""] * len(right)], right, strict=False),
        ]
        return _named(cells, len(left), cycles[0].groups())
    texts = _split(line)
    names = [re.sub("^m", "l", key).replace("a", "") for key in keys]
    if not cycles and set(_WRAPPING) <= set(names) and len(texts) > about[-1]:
        wrapping = [texts[names.index(name)] for name in _WRAPPING]
        cells = [
            x for i, x in enumerate(zip([*titles, *[""] * len(texts)], texts, strict=False)) if i not in about
        ]
        return _named(cells, about[0], wrapping) if all(re.fullmatch(NUMBER, x) for x in wrapping) else None
    texts = re.findall(r"[^\s,;|\"()\[\]{}]+", line)
    if not cycles and len(texts) in (7, 8) and all(re.fullmatch(NUMBER, x) for x in texts[-7:]):
        return _named([("", text) for text in texts[:-6]], len(texts) - 6, texts[-6:])
    return None


def _named(cells: list[tuple[str, str]], before: int, wrapping: Sequence[str]) -> _Stack:
    """Where no heading says otherwise, a label and then N stand among the cells `before` the wrapping numbers."""

    def take(index: int | None) -> str:
        return "" if index is None else left.pop(index)[1]

    left = dict(enumerate(cells))
    model = take(next((i for i, (title, _) in left.items() if _MODEL.fullmatch(_key(title))), None))
    sized = [i for i, (title, _) in left.items() if _SIZE.fullmatch(_key(title))]
    unnamed = [
        i for i, (title, text) in left.items() if i < before and not title and re.search(r"\d\)?$", text)
    ]
    size = take(max(sized or unnamed, default=None))
    label = take(max((i for i in left if i < before), default=None))
    # In `N_a = 8` the label and the size share a cell.
    if both := re.fullmatch(r"(?:N_?(\w+)=)?(?:U\()?(\d+)\)?", size):
        label, size = label or both[1] or "", both[2]
    elif size:
        raise InputError(f"a stack's N must be a whole number, not {size!r}")
    return _Stack(
        model, label.strip(":").lower(), size, [x.replace(" ", "") for x in wrapping], list(left.values())
    )


def _passage(model: _Model) -> Iterator[Passage]:
    if not model.stacks and len(model.lines) < 2:
        return
    stacks = model.stacks
    lettered = sorted((x for x in stacks if re.fullmatch("[a-z]", x.label)), key=lambda x: x.label)
    if "".join(x.label for x in lettered) == ascii_lowercase[: len(lettered)]:
        stacks = [*lettered, *(x for x in stacks if x not in lettered)]
    keys = list(map(_key, model.titles))
    marks = [DOUBLED] * any(x.startswith("2n") for x in keys)
    marks += [WITH_M] * any(re.search(r"(^|\d)ma?\d", x) for x in keys)
    rows = (f"{x.size} " + "({},{})({},{})({},{})".format(*x.wrapping) for x in stacks)
    cells: Cells = {"stacks": " ".join([*marks, "; ".join(rows) or "[]"])}
    letters = {stack.label: letter for stack, letter in zip(stacks, ascii_lowercase, strict=False)}
    ignored = []
    for stack, letter in zip(stacks, [*ascii_lowercase, *[""] * len(stacks)], strict=False):
        for title, text in stack.rest:
            if text in _NOTHING:
                continue
            name, sign = _column(title, letter, letters)
            if not _INTEGER.fullmatch(text) and _is_along_plane(stack):
                ignored.append("(the text beside the fillers)")
            elif not name:
                ignored.append(title or "(a column with no heading)")
            elif (
                cells.setdefault(name, value := str(sign * int(text)) if _INTEGER.fullmatch(text) else text)
                != value
            ):
                raise InputError(f"a model gives {name} as both {cells[name]} and {value}")
    yield Passage(model.lines, cells | ({"gauge_group": model.group} if model.group else {}), ignored)


def _column(title: str, letter: str, letters: dict[str, str]) -> tuple[str | None, int]:
    """Our column for the number under `title` in the line of this stack, and the sign between the two."""
    key = _key(title)
    if re.search("asym|anti|yng11", key):
        return f"anti_{letter}", 1
    if re.search("sym|yng2", key):
        return f"sym_{letter}", 1
    other = letters.get(key.rstrip("'")) if key[:1].isalpha() else None
    if other is None or not letter:
        return None, 1
    pair = "".join(sorted(letter + other))
    return (f"I_{pair}_image", 1) if key.endswith("'") else (f"I_{pair}", 1 if letter < other else -1)
