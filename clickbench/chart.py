"""Draws each query's hot time on two engines as a small SVG: a dot for each, on a logarithmic scale."""

import math

from clickbench.locks.plot import COLOURS, short, svg, text
from clickbench.results import Results

WIDTH, HEIGHT = 860, 300
LEFT, RIGHT, TOP, BOTTOM = 50, 845, 40, 262  # The edges of the plotting area.


def chart(ours: Results, theirs: Results) -> str:
    times = {query: [1000 * results.hot(query) for results in (ours, theirs)] for query in ours.tries}
    exponents = [math.log10(time) for pair in times.values() for time in pair]
    low, high = math.floor(min(exponents)), math.floor(max(exponents)) + 1

    def down(time: float) -> float:
        return BOTTOM - (BOTTOM - TOP) * (math.log10(time) - low) / (high - low)

    shapes = [text(LEFT, 20, "Hot time of each query, ms", "start")]
    for place, (results, colour) in enumerate(zip((ours, theirs), COLOURS, strict=False)):
        shapes.append(text(RIGHT - 140 + 60 * place, 20, f"● {results.engine.name}", "start", colour))
    for time in (10.0**exponent for exponent in range(low, high + 1)):
        shapes.append(f'<path d="M{LEFT} {down(time):.0f}H{RIGHT}" stroke="#ddd"/>')
        shapes.append(text(LEFT - 8, down(time) + 4, short(time), "end"))
    for place, (query, pair) in enumerate(times.items()):
        x = LEFT + (RIGHT - LEFT) * (place + 0.5) / len(times)
        shapes.append(f'<path d="M{x:.0f} {down(pair[0]):.0f}V{down(pair[1]):.0f}" stroke="#999"/>')
        for time, colour in zip(pair, COLOURS, strict=False):
            shapes.append(f'<circle cx="{x:.0f}" cy="{down(time):.0f}" r="4" fill="{colour}"/>')
        shapes.append(text(x, BOTTOM + 18, str(query)))
    return svg(WIDTH, HEIGHT, shapes)
