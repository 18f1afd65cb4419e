"""The appendix that a credit validator asks for."""
