"""Fits ADUT to one base labeller, as a profile of counts, learned rules, gate and pooling."""
