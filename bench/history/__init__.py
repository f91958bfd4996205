"""The accuracy and the speed of search, subjects and watch."""
