"""Spans as values: tag schemes, overlap policies, agreement, and gold on a Doc."""
