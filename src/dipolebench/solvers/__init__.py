"""What the methods share: ReML, its searches over patches, and the search for dipoles."""
