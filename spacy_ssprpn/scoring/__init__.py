"""Scores predicted Sentences against aligned gold ones, with pure functions."""
