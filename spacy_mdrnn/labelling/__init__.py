"""Labels that nobody wrote, and which to write next: distill, bootstrap, select and audit."""
