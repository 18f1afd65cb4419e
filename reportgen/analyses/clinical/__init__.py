"""The appendix that a clinical reviewer asks for."""
