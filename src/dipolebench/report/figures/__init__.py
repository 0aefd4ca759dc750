"""One module a figure, each with a `draw` that returns it; and their style and the cortex they draw on."""
