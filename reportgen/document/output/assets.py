"""How figures and fonts get into a page: inside it for HTML, and by reference for WeasyPrint."""

import base64
import re

from markupsafe import Markup


def data_url(kind: str, content: bytes) -> str:
    return f"data:{kind};base64,{base64.b64encode(content).decode()}"


class Inline:
    """Everything within the one file."""

    def __init__(self) -> None:
        self._figures = 0

    def url(self, kind: str, content: bytes) -> str:
        return data_url(kind, content)

    def picture(self, svg: str, alt: str) -> Markup:
        self._figures += 1
        # Inlined figures share the page's ids.
        body = re.sub(r'(<[^<>]*? (?:id="|xlink:href="#))', rf"\1f{self._figures}-", svg.removeprefix("<svg"))
        return Markup('<svg role="img" aria-label="{}"').format(alt) + Markup(body)


class Referenced:
    """Held in memory under URLs. WeasyPrint is slow to parse inline SVG and long data URLs."""

    def __init__(self) -> None:
        self.files: dict[str, tuple[str, bytes]] = {}

    def url(self, kind: str, content: bytes) -> str:
        url = f"asset:{len(self.files)}"
        self.files[url] = (kind, content)
        return url

    def picture(self, svg: str, alt: str) -> Markup:
        return Markup('<img src="{}" alt="{}">').format(self.url("image/svg+xml", svg.encode()), alt)


Assets = Inline | Referenced
