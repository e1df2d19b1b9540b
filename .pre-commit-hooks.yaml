# An edit to one record can break another, so all that the commit will hold is checked.
- id: decisis-check
  name: decisis check
  description: Check the project's decision records and native files.
  entry: decisis check . --staged
  language: python
  pass_filenames: false
  always_run: true
