#!/usr/bin/env python3
"""Turns the output of `hedra-bench --json` into a Markdown table or a plot of the speed against the fastest peer."""

import argparse
import json
import re
from pathlib import Path


def fastest_peers(paths, rows, columns):
    """The selected results by row and column, each with its fastest peer. Of several files, each names its columns."""
    table = {}
    for path in paths:
        for result in map(json.loads, path.read_text().splitlines()):
            row = ", ".join(filter(None, [result["case"], result["variant"]]))
            column = f"{result['problem']} {result['n']}³" + (f", {path.stem}" if len(paths) > 1 else "")
            if not (re.fullmatch(rows, row) and re.fullmatch(columns, column)):
                continue
            cells = table.setdefault(row, {})
            if column not in cells or result["peer_us"] < cells[column]["peer_us"]:
                cells[column] = result
    return table


def ratio(result):
    return result["peer_us"] / result["hedra_us"]


def cell(result):
    time = result["hedra_us"]
    parts = [f"{time:,.0f}" if time >= 100 else f"{time:.1f}"]
    if ratio(result) > 0:
        parts.append(f"{ratio(result):.2f}×" if round(ratio(result), 2) >= 1 else f"**{ratio(result):.2f}×**")
    if "share_of_copy" in result:
        parts.append(f"{result['share_of_copy']:.0%}")
    return " · ".join(parts)


def print_table(table):
    columns = list(dict.fromkeys(column for cells in table.values() for column in cells))
    print("| case | fastest peer |", " | ".join(columns), "|")
    print("|---|---|" + "--:|" * len(columns))
    for row, cells in table.items():
        peers = " or ".join(sorted({result["peer"] for result in cells.values() if ratio(result) > 0}))
        print(f"| {row} | {peers} |", " | ".join(cell(cells[c]) if c in cells else "" for c in columns), "|")


def plot(table, path):
    from matplotlib import pyplot

    figure, axes = pyplot.subplots(figsize=(8, 1 + 0.3 * len(table)), layout="constrained")
    for place, cells in enumerate(table.values()):
        for result in cells.values():
            small = result["n"] < 50
            axes.plot(ratio(result), place, "o", color="C0", fillstyle="none" if small else "full", alpha=0.7)
    axes.axvline(1, color="black", linewidth=0.8)
    axes.set_xscale("log")
    ticks = [2**power for power in range(-1, 8)]
    axes.set_xticks(ticks, [f"{tick:g}" for tick in ticks])
    axes.minorticks_off()
    axes.set_yticks(range(len(table)), list(table))
    axes.invert_yaxis()
    axes.grid(color="0.9")
    axes.set_xlabel("times as fast as the fastest peer; a dot for each problem, hollow if it is small")
    figure.savefig(path, dpi=100)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("results", nargs="+", type=Path)
    parser.add_argument("--rows", default=".*", help="a regular expression for the cases, such as 'cg.*'")
    parser.add_argument("--columns", default=".*", help="the same for the problems, such as '7pt.*'")
    parser.add_argument("--plot", type=Path, help="an image file to write in place of the table; needs Matplotlib")
    options = parser.parse_args()
    table = fastest_peers(options.results, options.rows, options.columns)
    if options.plot:
        plot({row: {c: r for c, r in cells.items() if ratio(r) > 0} for row, cells in table.items()}, options.plot)
    else:
        print_table(table)


if __name__ == "__main__":
    main()
