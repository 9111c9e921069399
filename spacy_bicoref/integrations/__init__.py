"""Stand-alone chunks for other libraries' pipelines. Each module needs the extra of its name."""
