"""The 3D views, and flying them."""
