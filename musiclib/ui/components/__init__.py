"""The parts of pages that run in the browser. They need no build step."""
