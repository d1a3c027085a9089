"""The resolver run millions of times, in compiled code: over every aim from one eye, and from many places."""
