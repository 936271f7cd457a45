"""Constituency trees and semantic roles for spaCy."""
