"""What `inspect` finds out about a corpus before any training."""
