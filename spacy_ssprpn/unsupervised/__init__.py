"""Learning a parser from raw text: teachers, their vote, and a student."""
