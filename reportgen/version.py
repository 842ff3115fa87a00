"""The version of the package, and of the report folders that it writes."""

VERSION = "0.6.0"
FORMAT_VERSION = 2
