"""This package fetches the public corpora and prepares them for training and evaluation."""
