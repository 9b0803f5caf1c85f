"""The files that users keep: scenarios, histories and traces."""
