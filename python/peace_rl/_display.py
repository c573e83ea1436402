"""Dictionaries that show themselves in a notebook."""

import copy
import html
import importlib.util
import io
import os
import sys
from collections import OrderedDict
from collections.abc import Iterable, Sequence
from typing import Any, Self

from peace_rl._extras import needs_extra
from peace_rl._picture import svg


class Shown(dict[str, Any]):
    """In every other way a plain dictionary, also to the libraries that store one."""

    def __init__(self, *args: Any, **keys: Any) -> None:
        super().__init__(*args, **keys)
        if yaml := sys.modules.get("yaml"):
            for writer in (yaml.representer.SafeRepresenter, yaml.representer.Representer):
                writer.add_representer(type(self), writer.represent_dict)

    def __reduce__(self) -> tuple[Any, ...]:
        # `torch.load` opens this class without being told to trust the file, but not `dict`.
        return OrderedDict, (), None, None, iter(self.items())

    def __deepcopy__(self, memo: dict[int, Any]) -> Self:
        return type(self)(copy.deepcopy(dict(self), memo))


class ShownPosition(Shown):
    """A position in its JSON form."""

    def _repr_svg_(self) -> str:
        return svg(self)


class Plotted(Shown):
    """A result with a figure."""

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (dict(self),)

    def plot(self, path: "str | os.PathLike[str] | None" = None) -> Any:
        """Its matplotlib figure, which is also saved to `path`, such as `figure.pdf`."""
        with needs_extra("plot", "matplotlib"):
            from matplotlib import figure, ticker
        picture = figure.Figure(figsize=(7, 3.2), layout="constrained")
        axes = picture.subplots()
        lines, names = zip(*self._draw(axes), strict=True)
        for text in axes.legend(lines, names, frameon=False).get_texts():
            text.set_parse_math(False)
        axes.yaxis.set_major_formatter(ticker.PercentFormatter(1))
        axes.yaxis.label.set_parse_math(False)
        axes.spines[["top", "right"]].set_visible(False)
        if path is not None:
            picture.savefig(path)
        return picture

    def _draw(self, axes: Any) -> Iterable[tuple[Any, str]]:
        """Gives each line that it draws, with its name."""
        raise NotImplementedError

    def _figure(self) -> str:
        if importlib.util.find_spec("matplotlib") is None:
            return paragraph("Install matplotlib to see the figure.")
        text = io.StringIO()
        self.plot().savefig(text, format="svg")
        return text.getvalue()[text.getvalue().index("<svg") :]


def paragraph(text: str) -> str:
    return f"<p>{html.escape(text)}</p>"


def table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    def line(tag: str, cells: Sequence[object]) -> str:
        return f"<tr>{''.join(f'<{tag}>{html.escape(str(it))}</{tag}>' for it in cells)}</tr>"

    body = "".join(line("td", row) for row in rows)
    return (
        '<div style="max-height:24em;overflow:auto">'
        f"<table><thead>{line('th', header)}</thead><tbody>{body}</tbody></table></div>"
    )


def estimate(value: float | None, interval: Sequence[float] | None, form: str = ".1%") -> str:
    """Such as `31.0% (28.2% to 33.9%)`."""
    if value is None or interval is None:
        return "-" if value is None else f"{value:{form}}"
    return f"{value:{form}} ({interval[0]:{form}} to {interval[1]:{form}})"
