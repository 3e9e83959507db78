"""Migration: bringing what an earlier release stored to this release's format, in live indices and in backups."""
