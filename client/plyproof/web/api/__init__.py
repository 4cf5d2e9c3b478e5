"""The JSON API, a module for each page's needs. docs/web.md lists it."""
