"""Groups passages into the stories that several posts share."""
