"""`guidang watch`: sends what a scanner drops in a folder."""
