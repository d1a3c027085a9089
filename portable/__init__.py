"""Builds the download for Windows on Debian or Ubuntu, and tries it under Wine."""
