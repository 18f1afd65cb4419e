"""Database URLs: telling them from files, filling in ${NAME}, and naming them without their secrets."""

import os
import re
from urllib.parse import quote, unquote

from reportgen.errors import InputError

_VARIABLE = re.compile(r"\$\{(\w+)\}")

_STORAGE = re.compile(r"(s3a?|gs|gcs|az|azure|abfss?|adl|https?|hf|file|lakefs)://", re.IGNORECASE)

_SECRET_PARAMETER = re.compile(r"(?i)(?:password|pwd|passwd|secret|token|key)\w*=([^&;]+)")


def is_database_url(source: str) -> bool:
    """A source that is one variable counts too: that is how a whole URL is kept out of a config."""
    return bool(_VARIABLE.fullmatch(source)) or ("://" in source and not _STORAGE.match(source))


def database_name(url: str) -> str:
    """The database's own name, or failing that its kind. Never a user, a password, a host or a folder.

    >>> [database_name(url) for url in ("postgresql://ann:p/w?@db/prod?ssl=1", "mysql://ann:pw@db", "${URL}")]
    ['prod', 'mysql', 'URL']
    """
    scheme, _, rest = url.partition("://")
    at_sign_in_query = "=" in rest.rpartition("@")[0].partition("?")[2]
    path = "" if at_sign_in_query else rest.rpartition("@")[2].partition("?")[0].partition("/")[2]
    name = path.rpartition("/")[2]
    return _VARIABLE.sub(r"\1", name if re.fullmatch(r"[\w.${} -]+", name) else scheme.partition("+")[0])


def with_variables(source: str) -> str:
    """In a user or password, and in the URL's query, a value may hold any character, so it is escaped."""

    def value(variable: re.Match[str]) -> str:
        text = os.environ.get(variable[1])
        if not text:
            raise InputError(f"The environment variable {variable[1]} is not set.")
        before, after = source[: variable.start()], source[variable.end() :]
        return quote(text, safe="") if "://" in before and ("@" in after or "?" in before) else text

    return _VARIABLE.sub(value, source)


def without_secrets(message: str, url: str) -> str:
    """A driver's message may quote the URL, or the part of a password that it took for a host."""
    rest = url.partition("://")[2]
    password = rest.rpartition("@")[0].partition(":")[2]
    secrets = [password, *_SECRET_PARAMETER.findall(unquote(rest)), *_SECRET_PARAMETER.findall(rest)]
    secrets += [*map(unquote, secrets), *(password.split("@") if "@" in password else ())]
    for secret in sorted(filter(None, secrets), key=len, reverse=True):
        message = message.replace(secret, "***")
    return message
