"""Sound in and out: decoding, synthesis and encoding."""
