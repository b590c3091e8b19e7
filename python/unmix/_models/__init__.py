"""The mixing models that one matrix cannot undo."""
