"""Features that subscribe to the interaction service, which knows none of them."""
