"""What we keep on disk. docs/store.md describes the format."""
