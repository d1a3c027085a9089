"""From "what happened" to "what do I change". All of it runs the one resolver."""
