"""Numbers, findings and verdicts as sentences from the catalogs."""
