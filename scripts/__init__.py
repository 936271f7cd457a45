"""These scripts prepare corpora, build the bundled files, and measure the package."""
