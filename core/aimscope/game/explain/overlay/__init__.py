"""A decision as lines, balls, cones and labels: data for any renderer."""
