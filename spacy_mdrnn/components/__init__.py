"""The spaCy components: two that find spans, and one that links them."""
