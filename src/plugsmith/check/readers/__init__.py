"""A reader for each language, which makes an outline of a script. Import one only when it is needed."""
