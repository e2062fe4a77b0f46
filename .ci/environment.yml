# The tools of `make lint`.
name: contactnet-lint
channels:
  - conda-forge
  - nodefaults
dependencies:
  - clang-format=19
  - clang-tools=19
  - clang=19
  - mypy
  - ruff
