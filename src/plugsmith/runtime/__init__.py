"""The hook runtime, which is copied into plugins. It uses the standard library only, and runs on Python 3.9.

Start-up time rules its style: the usual call imports neither `os`, `re`, `json` nor `typing`.
"""
