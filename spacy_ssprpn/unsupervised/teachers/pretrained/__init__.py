"""What a pretrained encoder can tell the teachers about a sentence."""
