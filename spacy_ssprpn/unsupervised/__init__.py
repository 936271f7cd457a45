"""Learns a parser from raw text.

The `teachers` parse the `text`, a `vote` chooses among their trees, and a `student` learns those.
`run` takes a config through these stages, and `fitting` has the training steps that they share.
"""
