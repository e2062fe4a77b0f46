# The tools of `make lint` and `make sanitize`.
name: contactnet-lint
channels:
  - conda-forge
  - nodefaults
dependencies:
  - clang-format=22
  - clang-tools=22
  - clang=22
  - compiler-rt=22
  - mypy
  - ruff
