# The tools of `make lint` and `make sanitize`.
name: contactnet-lint
channels:
  - conda-forge
  - nodefaults
dependencies:
  - clang-format=19
  - clang-tools=19
  - clang=19
  - compiler-rt=19
  - mypy
  - ruff
