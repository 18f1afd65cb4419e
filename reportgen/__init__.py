"""Model-evaluation reports that cannot mislead their reader."""

from reportgen.errors import InputError

__all__ = ["InputError"]
