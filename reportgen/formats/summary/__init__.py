"""Page 1 alone, for print."""

from reportgen.document.format import Format, printing_fault

FORMAT = Format("summary.pdf", lambda draft: draft.pages.pdf(whole=False), printing_fault)
