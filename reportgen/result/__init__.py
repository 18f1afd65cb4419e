"""The Result: all that crosses from computing to showing, and the stored form `report.json`."""
