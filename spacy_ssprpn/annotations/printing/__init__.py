"""Presents trees as bracket strings, as NLTK trees and as pictures."""
