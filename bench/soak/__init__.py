"""The long run: a million posts through real workers, among faults."""
