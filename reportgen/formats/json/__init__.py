"""The stored result, from which every other format can be written again."""

from reportgen.document.format import Format
from reportgen.result.stored import RESULT_FILE, result_bytes

FORMAT = Format(RESULT_FILE, lambda draft: result_bytes(draft.result))
