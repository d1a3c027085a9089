"""The rules of ALIS interaction targeting, as a library. The public API is `aimscope.api`."""

__version__ = "0.3.0"
