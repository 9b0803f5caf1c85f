# These run the tools of the active environment: pip install -e ".[lint,test]".
repos:
  - repo: local
    hooks:
      - id: ruff
        name: ruff
        entry: ruff check --fix
        language: system
        types: [python]
      - id: ruff-format
        name: ruff format
        entry: ruff format
        language: system
        types: [python]
      - id: mypy
        name: mypy
        entry: mypy
        language: system
        files: ^pywumpus/
        pass_filenames: false
      - id: imports
        name: lint-imports
        entry: lint-imports
        language: system
        files: ^pywumpus/
        pass_filenames: false
