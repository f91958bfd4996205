"""The trained model, its folder on disk, and the one that ships."""
