"""Combines the trees of several teachers into training trees for the student."""
