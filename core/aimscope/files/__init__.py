"""Files in and out: text, JSON, diagnostics, limits, whole writes and meshes."""
