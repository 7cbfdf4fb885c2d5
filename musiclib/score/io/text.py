"""Text from the bytes of a file that does not state its encoding."""

_ENCODINGS = ["utf_8", "utf_16", "cp1252", "latin_1"]


def decoded(content: bytes) -> str:
    """The text. Letters of another code page come out wrong, but never stop the reading."""
    from charset_normalizer import from_bytes

    return str(from_bytes(content, threshold=1000, cp_isolation=_ENCODINGS).best() or "")
