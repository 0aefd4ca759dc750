"""What the methods share: ReML, the searches over patches, and finding a method by name."""
