"""The `respell` transformation finds what the misspelt words of a sentence were meant to be."""
