"""What the pages are built from. No other part of Musiclib draws with Streamlit."""
