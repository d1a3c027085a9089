"""Aimscope's window and command line."""
