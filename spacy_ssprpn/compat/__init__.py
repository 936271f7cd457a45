"""The interfaces of benepar and of AllenNLP's role labeller, for code written against them."""
