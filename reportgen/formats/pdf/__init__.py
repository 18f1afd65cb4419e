"""The whole report, for print."""

from reportgen.document.format import Format, printing_fault

FORMAT = Format("report.pdf", lambda draft: draft.pages.pdf(whole=True), printing_fault)
