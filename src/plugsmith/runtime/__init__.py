"""The hook runtime, copied byte for byte into plugins: standard library only, Python 3.9."""
