"""The page that `attitudes report` writes. docs/report.md is the manual."""
