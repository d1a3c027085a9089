"""Reads files as people save them, and says where anything is wrong."""
