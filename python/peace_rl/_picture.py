"""A picture of the table: one layout, painted as SVG or as pixels."""

import functools
import html
from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

_FELT, _SEAT, _INK, _PAPER = "#17553c", "#1f6b4c", "#1b1b1b", "#fdfbf5"
_BACK, _TO_MOVE = "#2c4f8f", "#ffd34d"
# Video encoders want sizes that are multiples of 16.
_SEAT_WIDTH, _SEAT_HEIGHT, _HEADER = 176, 128, 32


class _Box(NamedTuple):
    x: int
    y: int
    width: int
    height: int
    fill: str
    outline: str


class _Label(NamedTuple):
    """`x` and `y` are its centre."""

    x: int
    y: int
    text: str
    size: int
    colour: str


def _size(players: int) -> tuple[int, int]:
    columns = min(players, 4 if players <= 24 else 10)
    return columns * _SEAT_WIDTH, _HEADER + -(-players // columns) * _SEAT_HEIGHT


def _shapes(position: Mapping[str, Any]) -> Iterator[_Box | _Label]:
    seats = position["seats"]
    width, height = _size(len(seats))
    yield _Box(0, 0, width, height, _FELT, _FELT)
    piles = f"main pile {position['main']}, casualties {len(position.get('casualties', ''))}"
    yield _Label(width // 2, 18, piles, 15, _PAPER)
    is_over = sum(seat["zone"] != "---" for seat in seats) == 1
    for number, seat in enumerate(seats):
        row, left = divmod(number * _SEAT_WIDTH, width)
        top, middle = _HEADER + row * _SEAT_HEIGHT, left + _SEAT_WIDTH // 2
        title, is_mover = f"seat {number}", number == position["turn"]
        if is_mover:
            title += " has won" if is_over else " to move"
        outline = _TO_MOVE if is_mover else _SEAT
        yield _Box(left + 4, top + 4, _SEAT_WIDTH - 8, _SEAT_HEIGHT - 10, _SEAT, outline)
        yield _Label(middle, top + 18, title, 14, _TO_MOVE if is_mover else _PAPER)
        for slot, card in enumerate(seat["zone"]):
            x, fill = middle - 74 + 52 * slot, {"?": _BACK, "-": _SEAT}.get(card, _PAPER)
            yield _Box(x, top + 32, 44, 62, fill, _FELT if card == "-" else _PAPER)
            if card != "-":
                ink = _PAPER if card == "?" else _INK
                yield _Label(x + 22, top + 63, card.replace("T", "10"), 26, ink)
        out = f"place {seat['place']}" if seat.get("place") else "out"
        footer = out if seat["zone"] == "---" else f"deck {len(seat.get('deck', ''))}"
        yield _Label(middle, top + 108, footer, 13, _PAPER)


def svg(position: Mapping[str, Any]) -> str:
    width, height = _size(len(position["seats"]))
    parts = [
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{width}" viewBox="0 0 {width} {height}" '
        'style="max-width:100%" role="img" font-family="sans-serif" text-anchor="middle">'
        "<title>A table of Peace</title>"
    ]
    for shape in _shapes(position):
        place = f'x="{shape.x}" y="{shape.y}"'
        if isinstance(shape, _Box):
            parts.append(
                f'<rect {place} width="{shape.width}" height="{shape.height}" rx="6" '
                f'fill="{shape.fill}" stroke="{shape.outline}" stroke-width="2"/>'
            )
        else:
            parts.append(
                f'<text {place} font-size="{shape.size}" fill="{shape.colour}" '
                f'dominant-baseline="central">{html.escape(shape.text)}</text>'
            )
    return "".join(parts) + "</svg>"


def pixels(position: Mapping[str, Any]) -> NDArray[np.uint8]:
    """`[height, width, 3]`, of one size for a number of players."""
    # Most programs never draw, and importing this would slow their start.
    from PIL import Image, ImageDraw

    image = Image.new("RGB", _size(len(position["seats"])), _FELT)
    pen = ImageDraw.Draw(image)
    for shape in _shapes(position):
        if isinstance(shape, _Box):
            corners = (shape.x, shape.y, shape.x + shape.width, shape.y + shape.height)
            pen.rounded_rectangle(corners, 6, shape.fill, shape.outline, 2)
        else:
            pen.text((shape.x, shape.y), shape.text, shape.colour, _font(shape.size), "mm")
    return np.array(image)


@functools.cache
def _font(size: int) -> Any:
    from PIL import ImageFont

    return ImageFont.load_default(size)
