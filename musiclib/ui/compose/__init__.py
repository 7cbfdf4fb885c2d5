"""Parts of the Compose page."""
