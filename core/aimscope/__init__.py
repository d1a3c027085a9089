"""The rules of ALIS interaction targeting, as a library. The public API is `aimscope.api`."""
