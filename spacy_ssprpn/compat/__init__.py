"""Offers the interfaces of benepar and AllenNLP, so that code written for them keeps working."""
