"""Rules read events off a tree and its frames: who did what, and whether it happened.

`finding` puts an event together. `predication` finds its subject and modal, `negation` decides
`negated`, `stance` finds the doubts behind `asserted`, and `factuality` weighs them against the
model's probability. `lists` and `quotations` bring in what earlier sentences add.
"""
