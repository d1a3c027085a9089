"""What would give an actor the focus. None is offered before the resolver has confirmed it."""
