#!/usr/bin/env python
"""The same as the `dominoes-service` command."""

from dominoes_service.cli import main

if __name__ == "__main__":
    main()
