"""Images that are safe to serve: their type is told by content, and an SVG is made inert."""

import base64
import hashlib
import re
from typing import NamedTuple

SUFFIXES = (".png", ".jpg", ".jpeg", ".gif", ".webp", ".avif", ".svg")

_ENDING = re.compile("|".join(map(re.escape, SUFFIXES)), re.IGNORECASE)
_SIGNATURES = {
    "png": re.compile(rb"\x89PNG"),
    "jpeg": re.compile(rb"\xff\xd8\xff"),
    "gif": re.compile(rb"GIF8"),
    "webp": re.compile(rb"RIFF....WEBP", re.DOTALL),
    "avif": re.compile(rb"....ftypavi", re.DOTALL),
}
_SVG_START = re.compile(rb"<svg[\s>]")
_SVG_ATTRIBUTE = re.compile(rb"""\s(width|height|viewBox)\s*=\s*["']([^"']{0,100})["']""")
_LENGTH = re.compile(rb"(\d{1,6}(?:\.\d+)?)(px|pt|mm|cm|in|)")
_PIXELS = {b"": 1, b"px": 1, b"pt": 4 / 3, b"mm": 3.78, b"cm": 37.8, b"in": 96}
_DEFAULT_SIZE = (760.0, 480.0)


class Image(NamedTuple):
    kind: str
    """Its usual file ending, such as `png`."""
    content: bytes

    @property
    def media_type(self) -> str:
        return "image/svg+xml" if self.kind == "svg" else f"image/{self.kind}"

    @property
    def name(self) -> str:
        """A file name that depends on the content alone."""
        return f"{hashlib.sha256(self.content).hexdigest()[:24]}.{self.kind}"


def may_name_image(text: str) -> bool:
    """Tells cheaply whether a text has the file ending of an image anywhere in it."""
    return _ENDING.search(text) is not None


def safe_image(content: bytes) -> Image | None:
    """Returns None for anything that is not an image, whatever its file is called."""
    for kind, signature in _SIGNATURES.items():
        if signature.match(content):
            return Image(kind, content)
    is_xml = content.removeprefix(b"\xef\xbb\xbf").lstrip().startswith(b"<")
    return Image("svg", inert_svg(content)) if is_xml and _SVG_START.search(content) else None


def inert_svg(svg: bytes) -> bytes:
    """Wraps an SVG as an image inside another one.

    Browsers run no script and load no file for an embedded image. That holds also when the wrapper
    is opened by its address, on a static host that sends no security headers.
    """
    width, height = svg_size(svg)
    size = f'width="{width:g}" height="{height:g}"'
    return (
        f'<svg xmlns="http://www.w3.org/2000/svg" {size} viewBox="0 0 {width:g} {height:g}">'
        f'<image {size} href="data:image/svg+xml;base64,{base64.b64encode(svg).decode()}"/></svg>'
    ).encode()


def svg_size(svg: bytes) -> tuple[float, float]:
    """Returns the size in pixels that the root element states, or else that of its view box."""
    start = _SVG_START.search(svg)
    root = svg[start.start() : svg.find(b">", start.start())] if start else b""
    stated = dict(_SVG_ATTRIBUTE.findall(root))
    box = stated.get(b"viewBox", b"").replace(b",", b" ").split()
    for pair in ([stated.get(b"width", b""), stated.get(b"height", b"")], box[2:]):
        lengths = [float(m[1]) * _PIXELS[m[2]] for m in map(_LENGTH.fullmatch, pair) if m]
        if len(lengths) == 2 and all(lengths):
            return lengths[0], lengths[1]
    return _DEFAULT_SIZE
