"""These modules train, fine-tune, distil and score pipelines on annotated sentences."""
