"""Reads uncooked `.umap` and `.uasset` files into UObjects and arrays. It knows nothing of scenes."""
