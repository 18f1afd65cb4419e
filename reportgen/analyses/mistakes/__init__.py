"""The worst rows, in a file of their own."""
