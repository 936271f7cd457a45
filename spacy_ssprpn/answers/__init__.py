"""What a sentence's tree and frames say: heads, events, triples, clauses and matches.

Everything here is a pure function of plain data. The rules that read labels are for English.
"""
