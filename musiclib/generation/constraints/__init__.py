"""What a new tune must keep to: its bars, its range, its mode, its ending and a copy limit."""
