"""Reading and writing files of any kind: text, YAML and JSON, with errors that name a line."""
