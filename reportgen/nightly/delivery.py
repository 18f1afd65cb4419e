"""Sending a message through Apprise, without ever showing an address."""

import hashlib
import logging
import os
import re
from collections.abc import Container, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any, Literal
from urllib.parse import quote

from reportgen.characters import one_line
from reportgen.errors import InputError

Tone = Literal["success", "warning", "failure"]

TRIES = 3

RETRY_SECONDS = 2.5

ANSWER_SECONDS = 30.0
"""How long a server may take. One that is given up on has usually had the message, and would get it again."""

_VARIABLE = re.compile(r"\$\{([A-Za-z_]\w*)\}|^\$([A-Za-z_]\w*)$", re.ASCII)

_SCHEME = re.compile(r"[A-Za-z][A-Za-z0-9]{1,15}://")

_DECODED_ONCE = ("to", "cc", "bcc", "reply")
"""Apprise decodes a query, and its services then decode the value of nearly every other key again."""

_NO_MARKUP = str.maketrans("*[]<>`", "＊［］＜＞｀")
"""Full-width twins of what would make emphasis, a link or a mention of users' text."""


class DeliveryError(Exception):
    """The message did not arrive. The text is safe to show and to store."""


@dataclass(frozen=True)
class Message:
    subject: str
    body: str
    tone: Tone
    attachment: tuple[str, bytes] | None = None
    """Its name and its content."""


@dataclass(frozen=True, repr=False)
class Address:
    """As the config spells it. Its variables are read only at the moment of sending."""

    template: str
    position: int

    def __post_init__(self) -> None:
        if not (_SCHEME.match(self.template) or _VARIABLE.match(self.template)):
            raise InputError(
                f"Address {self.position} of deliver is neither a URL nor a variable. Write it as "
                "'mailtos://user:${MAIL_PASSWORD}@example.com?to=team@example.com' or '${SLACK_URL}'.",
                "deliver",
            )

    def __str__(self) -> str:
        start = _SCHEME.match(self.template) or _VARIABLE.match(self.template)
        assert start is not None
        return f"address {self.position} ({start[0]})"

    @property
    def digest(self) -> str:
        return _digest(self.template)

    @property
    def variables(self) -> list[str]:
        return [match[1] or match[2] for match in _VARIABLE.finditer(self.template)]

    def url(self) -> str:
        authority = re.match(r"\w+://[^/?]*@", self.template)

        def value(variable: re.Match[str]) -> str:
            name = variable[1] or variable[2]
            if not (text := os.environ.get(name, "").strip()):
                raise DeliveryError(f"the environment variable {name} is not set")
            # A password or a query's value may hold anything; elsewhere it may be a path or a whole address.
            in_query = re.search(r"[?&]([^=&?]*)=[^&]*$", self.template[: variable.start()])
            if in_query and in_query[1].lower() not in _DECODED_ONCE:
                text = re.sub(r"%(?=[0-9A-Fa-f]{2})", "%25", text)
            return (
                quote(text, safe="") if in_query or (authority and variable.end() < authority.end()) else text
            )

        return _VARIABLE.sub(value, self.template)


def addresses(templates: tuple[str, ...]) -> list[Address]:
    return [Address(template.strip(), position) for position, template in enumerate(templates, 1)]


def send(
    message: Message, address: Address, reached: Container[str] = (), failed: Container[str] = ()
) -> Iterator[tuple[str, str | None]]:
    """Send to each recipient in turn, but for those already `reached` and those that have just `failed`.

    Each that is still owed the message gives its digest, and the cause if it did not get it.
    """
    with _unlogged():
        try:
            for digest, service in _recipients(address):
                if digest not in reached:
                    yield (
                        digest,
                        "an earlier message failed" if digest in failed else _notify(service, message),
                    )
        except DeliveryError as error:
            yield address.digest, str(error)


def _recipients(address: Address) -> Iterator[tuple[str, Any]]:
    """Each one's digest, and a service that is aimed at it alone."""
    try:
        import apprise
        from apprise.plugins.email import NotifyEmail
    except ImportError:
        raise DeliveryError("Apprise is not installed; reportgen's 'delivery' extra brings it") from None

    # Only within its own retries does Apprise remember which of a service's targets have had the message.
    asset = apprise.AppriseAsset(
        app_id="reportgen",
        app_desc="reportgen",
        default_service_retry=TRIES - 1,
        default_service_wait=RETRY_SECONDS,
        service_timeout=2 * TRIES * ANSWER_SECONDS,
    )
    url, services = address.url(), apprise.Apprise(asset=asset)
    if not services.add(url):
        raise DeliveryError("Apprise does not understand it")
    for place, service in enumerate(services):
        name = address.template if len(services) == 1 else f"{address.template} {place}"
        if not re.search(r"[?&]rto=", url):
            service.socket_read_timeout = ANSWER_SECONDS
        if not (isinstance(service, NotifyEmail) and service.targets):
            yield _digest(name), service
            continue
        # Apprise would send cc and bcc a copy of every recipient's mail, and of every try.
        copies = [(service.names.get(copy), copy) for copy in sorted(service.cc | service.bcc)]
        targets = {target[1].lower(): target for target in (*service.targets, *copies)}
        if shown := sorted(service.cc - service.bcc):
            service.headers["Cc"] = ", ".join(shown)
        service.cc, service.bcc = set(), set()
        for target in targets.values():
            service.targets = [target]
            yield _digest(name if len(targets) == 1 else f"{name} {target[1]}"), service


def _notify(service: Any, message: Message) -> str | None:
    """Why it failed, if it did."""
    from apprise import Apprise
    from apprise.attachment.memory import AttachMemory
    from apprise.plugins.workflows import NotifyWorkflows

    attachment = None
    if message.attachment:
        name, content = message.attachment
        kind = "application/pdf" if name.endswith(".pdf") else "text/html"
        attachment = AttachMemory(content, name, kind)  # type: ignore[no-untyped-call]
    # As text, Apprise escapes it for HTML mail and for chat markup. Teams shows those escapes as backslashes.
    teams = isinstance(service, NotifyWorkflows)
    written = (lambda text: text.translate(_NO_MARKUP)) if teams else str
    with Apprise(service, asset=service.asset).notify(
        title=written(one_line(message.subject)),
        body=written(message.body),
        body_format="markdown" if teams else "text",
        notify_type=message.tone,
        attach=attachment,
    ) as outcome:
        log = " ".join(entry.message for entry in outcome.logs())
        return None if outcome else f"{_cause(log)} ({TRIES} tries)"


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:8]


def _cause(log: str) -> str:
    """Our own words for it: Apprise's can quote a host, a recipient or a token."""
    if status := re.search(r"error=(\d{3})\b", log):
        return f"the server answered {status[1]}"
    if "connection" in log.lower():
        return "could not connect or log in"
    return "the server refused it or did not answer"


@contextmanager
def _unlogged() -> Iterator[None]:
    """A calling script's debug log would show whole addresses, through Apprise or its HTTP client."""
    loggers = [logging.getLogger(name) for name in ("apprise", "urllib3")]
    before = [logger.propagate for logger in loggers]
    for logger in loggers:
        logger.propagate = False
    try:
        yield
    finally:
        for logger, propagate in zip(loggers, before, strict=True):
            logger.propagate = propagate
