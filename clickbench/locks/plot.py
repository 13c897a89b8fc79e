"""Draws a few lines on logarithmic axes as a small SVG."""

import math
from html import escape

WIDTH, HEIGHT = 640, 280
LEFT, RIGHT, TOP, BOTTOM = 64, 420, 36, 236  # The edges of the plotting area. The legend stands to its right.
COLOURS = ("#0072b2", "#d55e00", "#009e73", "#cc79a7")  # The last line gets the first, so that Stoa's is always blue.


def text(x: float, y: float, words: str, anchor: str = "middle", colour: str = "#222") -> str:
    return f'<text x="{x:.0f}" y="{y:.0f}" text-anchor="{anchor}" fill="{colour}">{escape(words)}</text>'


def short(number: float) -> str:
    scale, suffix = (1e6, "M") if number >= 1e6 else (1e3, "k") if number >= 1e3 else (1, "")
    return f"{number / scale:g}{suffix}"


def svg(width: int, height: int, shapes: list[str]) -> str:
    size = f'width="{width}" height="{height}"'
    box = f'viewBox="0 0 {width} {height}"'
    opening = f'<svg xmlns="http://www.w3.org/2000/svg" {size} {box} font-family="sans-serif" font-size="12">'
    return "\n".join([opening, f'<rect {size} fill="white"/>', *shapes, "</svg>\n"])


def plot(title: str, x_label: str, lines: dict[str, dict[int, float]]) -> str:
    xs = sorted({x for points in lines.values() for x in points})
    exponents = [math.log10(y) for points in lines.values() for y in points.values()]
    low, high = math.floor(min(exponents)), math.floor(max(exponents)) + 1

    def across(x: float) -> float:
        return LEFT + (RIGHT - LEFT) * math.log(x / xs[0]) / math.log(xs[-1] / xs[0])

    def down(y: float) -> float:
        return BOTTOM - (BOTTOM - TOP) * (math.log10(y) - low) / (high - low)

    shapes = [text(LEFT, 20, title, "start")]
    for y in (10.0**exponent for exponent in range(low, high + 1)):
        shapes.append(f'<path d="M{LEFT} {down(y):.0f}H{RIGHT}" stroke="#ddd"/>')
        shapes.append(text(LEFT - 8, down(y) + 4, short(y), "end"))
    shapes += [text(across(x), BOTTOM + 18, short(x)) for x in xs]
    shapes.append(text((LEFT + RIGHT) / 2, HEIGHT - 8, x_label))
    for row, ((name, points), colour) in enumerate(zip(reversed(lines.items()), COLOURS, strict=False)):
        corners = " ".join(f"{across(x):.0f},{down(y):.0f}" for x, y in points.items())
        shapes.append(f'<polyline points="{corners}" fill="none" stroke="{colour}" stroke-width="2"/>')
        shapes.append(text(RIGHT + 16, TOP + 12 + 20 * row, name, "start", colour))
    return svg(WIDTH, HEIGHT, shapes)
