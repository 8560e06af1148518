"""The postedit command."""
