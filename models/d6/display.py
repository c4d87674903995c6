"""One D6 model as papers print it."""

from collections import Counter
from collections.abc import Sequence

from branewalk.models.d6.charges import Orientifold, Stack
from branewalk.models.d6.spectrum import Sector, sectors


def paper_table(
    orientifold: Orientifold, letters: Sequence[str], rows: Sequence[Sequence[int]], stacks: Sequence[Stack]
) -> str:
    """Wrapping numbers and intersections in one table, then the whole chiral spectrum."""
    letters = letters[: len(rows)]
    fillers = orientifold.fillers(stacks)
    header = ["stack", "N", "(n1,l1)(n2,l2)(n3,l3)", "Sym", "Anti"]
    table = [header + [letter + prime for letter in letters[1:] for prime in ("", "'")]]
    for i, (letter, row, stack) in enumerate(zip(letters, rows, stacks, strict=True)):
        symmetric, antisymmetric = orientifold.tensors(stack)
        cells = [letter, row[0], "".join(f"({n},{l})" for n, l in zip(row[1::2], row[2::2], strict=True))]
        cells += [symmetric, antisymmetric if stack.size > 1 else "-", *["-"] * 2 * i]
        cells += [number for other in stacks[i + 1 :] for number in orientifold.intersections(stack, other)]
        table.append(list(map(str, cells)))
    widths = [max(map(len, column)) for column in zip(*table, strict=True)]
    lines = ["  ".join(cell.rjust(width) for cell, width in zip(line, widths, strict=True)) for line in table]
    lines += [
        "",
        f"fillers on the four O6-planes: {', '.join(map(str, fillers))}",
        "",
        "chiral spectrum (* conjugate):",
    ]
    for sector in sectors(orientifold, stacks):
        if sector.copies and (sector.plane is None or fillers[sector.plane] > 0):
            lines.append(f"  {abs(sector.copies)!s:>4} x {_name(sector, letters, stacks, fillers)}")
    return "\n".join(lines)


def short_group(group: str) -> str:
    """`U(3) x U(1) x U(1)` as `U(3)xU(1)^2`."""
    powers = Counter(group.split(" x "))
    return "x".join(factor + (f"^{power}" if power > 1 else "") for factor, power in powers.items())


def _name(sector: Sector, letters: Sequence[str], stacks: Sequence[Stack], fillers: Sequence[int]) -> str:
    parts = [
        f"{stacks[i].dimension}{'*' if sign * sector.copies < 0 and not stacks[i].symplectic else ''}_{letters[i]}"
        for i, sign in sector.indices
    ]
    if sector.plane is not None:
        return f"({parts[0]}, {2 * fillers[sector.plane]}_O{sector.plane})"
    return f"({', '.join(parts)})" if sector.kind == "bifundamental" else f"{sector.kind} of {parts[0]}"
