"""Why not, the audit, and comparing two settings."""
