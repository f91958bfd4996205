"""How well a method finds boundaries that are known."""
