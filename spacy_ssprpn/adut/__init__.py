"""ADUT adapts the text to a frozen role labeller, and then votes (Kundu and Roth 2011).

The labeller is called the base. Transformations rewrite a sentence into variants, the base labels
each, and a poll collects those answers for one predicate. A gate picks the transformations worth
trying, and a profile holds the tables that were fitted for one base.
"""
