"""Rules read events off a tree and its frames: who did what, and whether it happened.

`finding` puts an event together. `predication` finds its subject and modal, `negation` decides
`negated`, `stance` finds the doubts behind `asserted`, and `factuality` weighs them against the
model's probability. `lists` and `quotations` bring in what earlier sentences add.

`stance` hands a clause inside another to `subordination`, a noun or a relative clause to
`noun_phrases`, and a clause's modifiers to `hearsay`.
"""
