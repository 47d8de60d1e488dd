"""From Docs to features, the Thinc bridge, and the registered builders."""
