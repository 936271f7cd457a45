"""Finds events in a tree and its frames by rule: who did what, and whether it happened.

`finding` puts an event together. `predication` finds its subject and modal, and `negation` decides
`negated`. `clauses` finds the `doubts` behind `asserted`, with `subordination`, `noun_phrases` and
`hearsay`, and `factuality` weighs them against the model's probability. `layouts` handles forms,
and `lists` and `quotations` bring in what earlier sentences add.
"""
