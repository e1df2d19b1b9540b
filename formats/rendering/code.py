"""Blocks of code: highlighted, or drawn if they are Mermaid and the extra is installed."""

import base64
from functools import lru_cache
from html import escape
from typing import TYPE_CHECKING

from .images import inert_svg, svg_size

if TYPE_CHECKING:
    from pygments.lexer import Lexer

_LONGEST_HIGHLIGHTED = 50_000
# The renderer's own limit for untrusted input refuses real diagrams with nested groups.
_LAYOUT_WORK = 1_000_000
_COLUMN_PIXELS = 700
# A wide diagram scrolls sideways before its labels get smaller than this.
_SMALLEST_SCALE = 0.62


def code_block(source: str, language: str) -> str:
    if language == "mermaid" and (diagram := _diagram(source)):
        return diagram
    return _highlighted(source, language)


def _highlighted(source: str, language: str) -> str:
    lexer = _lexer(language) if language and len(source) <= _LONGEST_HIGHLIGHTED else None
    if lexer is None:
        return f'<pre tabindex="0"><code>{escape(source, quote=False)}</code></pre>'
    from pygments import highlight
    from pygments.formatters.html import HtmlFormatter

    html = highlight(source, lexer, HtmlFormatter(nowrap=True))
    return f'<pre class="highlight" tabindex="0"><code>{html}</code></pre>'


@lru_cache(maxsize=256)
def _lexer(language: str) -> "Lexer | None":
    from pygments.lexers import get_lexer_by_name
    from pygments.util import ClassNotFound

    if language == "mermaid":
        return _mermaid_lexer()
    try:
        return get_lexer_by_name({"yml": "yaml", "jsonc": "json"}.get(language, language))
    except ClassNotFound:
        return None


def _mermaid_lexer() -> "Lexer":
    from pygments.lexer import RegexLexer
    from pygments.token import Comment, Keyword, Operator, String, Text

    words = r"graph|flowchart|\w+Diagram(?:-v2)?|subgraph|end|participant|actor|loop|alt|else|opt"
    rules = [
        (r"%%.*", Comment),
        (r'"[^"\n]*"', String),
        (rf"^\s*(?:{words}|class|classDef|style|state|[Nn]ote)\b", Keyword),
        (r"<?[-=.]{2,}>{0,2}|->>?", Operator),
        (r"\w+|\n|.", Text),
    ]
    return type("MermaidLexer", (RegexLexer,), {"tokens": {"root": rules}})()


@lru_cache(maxsize=64)
def _diagram(source: str) -> str | None:
    """Draws Mermaid as an image, with its source folded below. None without the extra."""
    try:
        import merman
    except ImportError:
        return None
    listing = _highlighted(source, "mermaid")
    builder = merman.ResourceOptionsBuilder().profile(merman.ResourceProfile.CONSTRAINED)
    limits = builder.limit(merman.ResourceOverrideId.MAX_LAYOUT_WORK_UNITS, _LAYOUT_WORK).build()
    try:
        svg = merman.Merman().render_svg(source, limits.to_options_json()).encode()
    except Exception:  # a fault of the renderer has no class of its own
        return f'<p class="soft">This diagram could not be drawn.</p>{listing}'
    natural, _ = svg_size(svg)
    width = round(min(natural, max(_COLUMN_PIXELS, natural * _SMALLEST_SCALE)))
    address = f"data:image/svg+xml;base64,{base64.b64encode(inert_svg(svg)).decode()}"
    return (
        f'<figure class="diagram"><div tabindex="0"><img src="{address}" width="{width}" '
        f'alt="A diagram. Its source follows."></div>'
        f"<details><summary>Diagram source</summary>{listing}</details></figure>"
    )
