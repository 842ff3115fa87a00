"""One problem's runs, aligned on a grid of efforts."""
