"""Offsets: tag schemes, overlap policies, segmentation and the layout of gold."""
