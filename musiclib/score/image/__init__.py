"""Songs as images: columns, shades and PNG files."""
