"""Second stage: decides the category."""
