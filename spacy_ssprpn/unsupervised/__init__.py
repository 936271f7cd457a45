"""Learn a parser from raw text: `teachers` parse the `text`, `vote` on its trees, and a `student`
learns them. `run` takes a config through these stages, and `fitting` has their training steps.
"""
