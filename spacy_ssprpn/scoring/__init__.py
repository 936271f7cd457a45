"""Scorers: pure functions over aligned sequences of gold and predicted Sentences."""
