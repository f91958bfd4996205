"""The methods that find topic boundaries."""
