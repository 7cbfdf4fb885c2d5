"""What one visitor has brought, made and chosen. Widgets only show and edit this."""
