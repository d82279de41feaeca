# Both hooks run the robocensus that is on PATH. See docs/ci.md.
- id: robocensus-lint
  name: lint robots.txt
  entry: robocensus lint
  language: system
  files: (^|/)robots\.txt$

- id: robocensus-fix
  name: fix and lint robots.txt
  entry: robocensus lint --fix
  language: system
  files: (^|/)robots\.txt$
