"""Lays out any text: it is cut into runs, shaped, broken into lines, and put in visual order."""

import math
import re
from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import accumulate
from typing import NamedTuple

from glengine._ext.text.paragraph import GlyphStyle, Paragraph
from glengine._ext.text.typesetter import visual_order
from glengine.text import segmentation
from glengine.text.face import Face
from glengine.text.font_stack import FontStack

LINE_ENDS = re.compile("\r\n|[\n\r\u2028\u2029]")
SPACES = " \t\u3000\u200b"  # which may hang past the end of a line
SOFT_HYPHEN = "\xad"
TAB_SPACES = 4
MAX_CLUSTER = 32  # characters of one grapheme that are drawn. Unicode's own limit is 30 marks
MAX_RUN = 2048  # characters that are shaped at once, give or take a word


class Format(NamedTuple):
    """How the characters up to `end` look. An `image_width` takes the place of their glyphs."""

    end: int
    fonts: FontStack
    scale: float = 1
    color: int | None = None
    image_width: float | None = None


@dataclass(slots=True)
class Run:
    """Characters that are shaped together. One with no face is a gap."""

    start: int
    end: int
    format: Format
    face: Face | None
    level: int
    script: str | None


def lay_out(text: str, formats: Sequence[Format], width: float) -> Paragraph:
    """Lines end at a line feed, and are wrapped to `width`, which can be infinite."""
    out = Paragraph(len(text))
    text, start = segmentation.clean(text), 0
    ends = [each.end for each in formats]
    for end, after in [*(found.span() for found in LINE_ENDS.finditer(text)), (len(text), 0)]:
        first = min(bisect_right(ends, start), len(ends) - 1)
        Block(
            out, text, start, end, formats[first : bisect_left(ends, end) + 1] or [formats[first]]
        ).wrap(width)
        start = after
    return out


class Block:
    """The text between two line feeds, which has one main direction."""

    def __init__(
        self, out: Paragraph, text: str, start: int, end: int, formats: Sequence[Format]
    ) -> None:
        self._out, self._text, self._start, self._end = out, text, start, end
        self._first_format = formats[0]
        self._level, levels = segmentation.bidi_levels(text[start:end])
        self._edges = [start]  # of graphemes
        self._runs = self._itemize(formats, levels)
        self._run_ends = [run.end for run in self._runs]

    def wrap(self, width: float) -> None:
        out, start = self._out, self._start
        self._set_line(start, self._end, hangs=False)
        if out.pen <= width:
            self._end_line(start, self._end)
            return
        breaks = [start + end for end in segmentation.line_breaks(self._text[start : self._end])]
        reach = [0, *accumulate(out.advances(start, self._end))]
        while start < self._end:
            fit = self._start + bisect_right(reach, reach[start - self._start] + width) - 1
            end = self._end + 1
            # A line is shaped again by itself, and may then come out wider.
            while (shorter := self._break_before(start, fit, breaks)) < end:
                end = shorter
                out.cancel_line()
                inked = self._set_line(start, end, hangs=True)
                if out.pen <= width:
                    break
                own = list(accumulate(out.advances(start, inked)))
                fit = min(start + bisect_right(own, width), inked - 1)
            self._end_line(start, end)
            start = end

    def _itemize(self, formats: Sequence[Format], levels: Sequence[int]) -> list[Run]:
        runs: list[Run] = []
        waiting, at = iter(formats), self._start
        format, run = next(waiting), None
        for cluster in segmentation.graphemes(self._text[at : self._end]):
            while format.end <= at:
                format = next(waiting)
            shown, end = cluster[:MAX_CLUSTER], at + len(cluster)
            level, face = self._level if cluster == "\t" else levels[at - self._start], None
            if not (format.image_width or cluster < " " or "\x7f" <= cluster < "\xa0"):
                face = format.fonts.face_for(shown) or (run and run.face) or format.fonts.faces[0]
            script = segmentation.script_of(cluster[0])
            if (
                run is not None and face is not None and run.face is face and run.format is format
                and run.level == level and (script is None or run.script in (None, script))
                and at - run.start < MAX_RUN * (1 if cluster == " " else 2)
            ):  # fmt: skip
                run.end, run.script = at + len(shown), run.script or script
            else:
                runs.append(run := Run(at, at + len(shown), format, face, level, script))
            if run.end < end:
                runs.append(
                    run := Run(run.end, end, format._replace(image_width=None), None, level, None)
                )
            self._edges.append(at := end)
        return runs

    def _break_before(self, start: int, fit: int, breaks: list[int]) -> int:
        """The last place to end a line whose characters fit up to there. It has at least one."""
        fit = self._after_spaces(max(fit, start))
        number = bisect_right(breaks, fit) - 1
        if number >= 0 and breaks[number] > start:
            return breaks[number]
        edges = self._edges  # a word that is too long
        end = max(edges[bisect_right(edges, fit) - 1], edges[bisect_right(edges, start)])
        return self._after_spaces(end)

    def _after_spaces(self, index: int) -> int:
        while index < self._end and self._text[index] in SPACES:
            index += 1
        return index

    def _set_line(self, start: int, end: int, *, hangs: bool) -> int:
        """Adds its runs to the open line, and returns where the spaces that hang begin."""
        out, is_leftward = self._out, bool(self._level & 1)
        inked = start + len(self._text[start:end].rstrip(SPACES)) if hangs else end
        has_hyphen = hangs and inked == end < self._end and self._text[end - 1] == SOFT_HYPHEN
        if is_leftward:
            out.add_gap(inked, end, 0, True)
        runs = self._runs_in(start, inked)
        for run in visual_order(runs, [run.level for run in runs]):
            self._add(
                run, max(run.start, start), min(run.end, inked), has_hyphen and run.end >= end
            )
        if not is_leftward:
            out.add_gap(inked, end, 0, False)
        return inked

    def _add(self, run: Run, start: int, end: int, has_hyphen: bool) -> None:
        out, text, face, is_leftward = self._out, self._text, run.face, bool(run.level & 1)
        format = run.format
        if face is None:
            width = format.image_width or 0.0
            if text[start] == "\t" and (stop := TAB_SPACES * _space_width(format)) > 0:
                width = (math.floor(out.pen / stop + 1e-9) + 1) * stop - out.pen
            out.add_gap(start, end, width, is_leftward)
            return
        if has_hyphen:
            *glyphs, _ = face.shape(
                f"{text[start : end - 1]}-", 0, end - start, run.script, is_leftward
            )
            shaped = glyphs[0], glyphs[1], start
        else:
            shaped = face.shape(text, start, end, run.script, is_leftward)
        out.add_run(GlyphStyle(face, format.scale, format.color), shaped, start, end, is_leftward)

    def _runs_in(self, start: int, end: int) -> list[Run]:
        ends = self._run_ends
        return (
            self._runs[bisect_right(ends, start) : bisect_left(ends, end) + 1]
            if start < end
            else []
        )

    def _end_line(self, start: int, end: int) -> None:
        formats = [run.format for run in self._runs_in(start, end)] or [self._first_format]
        ascent = max(each.fonts.faces[0].ascent * each.scale for each in formats)
        descent = max(each.fonts.faces[0].descent * each.scale for each in formats)
        self._out.end_line(start, end, ascent, descent, bool(self._level & 1))


def _space_width(format: Format) -> float:
    face = format.fonts.face_for(" ") or format.fonts.faces[0]
    advance: float = sum(each.x_advance for each in face.shape(" ", 0, 1, None, False)[1])
    return advance * format.scale / face.units_per_em
