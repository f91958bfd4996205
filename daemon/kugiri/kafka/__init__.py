"""Kafka's clients, messages, topics and dead letters."""
