"""The programs that fetch our data, build our tables and print our reports: `python -m scripts --help`."""
