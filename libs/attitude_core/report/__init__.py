"""The page that `attitudes report` writes, with no Spark. docs/report.md is the manual."""
