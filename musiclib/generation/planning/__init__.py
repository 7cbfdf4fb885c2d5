"""What is settled before any note is drawn.

A training melody is drawn as the template. Fitted to the new tune's bars and form, it is the guide.
The plan holds what the tune takes from its guide: repeats, phrases and goals.
"""
