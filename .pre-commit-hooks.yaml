# An edit to one record can break another, so the whole project is checked, not the staged files.
- id: decisis-check
  name: decisis check
  description: Check the project's decision records and native files.
  entry: decisis check .
  language: python
  pass_filenames: false
  always_run: true
