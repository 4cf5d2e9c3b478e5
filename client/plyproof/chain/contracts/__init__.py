"""The compiled contracts as Python knows them: artifacts, releases, ABIs, records and errors."""
