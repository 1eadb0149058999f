"""The web site: pages for watching, playing and managing bots."""
