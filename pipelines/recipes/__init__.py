"""The recipe that builds the ready pipelines, each from its row of pipelines/table.cfg."""
