- id: brain-check
  name: brain check
  description: Checks agent instructions and memory against the code.
  # The language `rust` would ignore Cargo.lock.
  entry: .ci/pre-commit-check
  language: script
  # A change of code makes a note stale without touching it.
  always_run: true
  pass_filenames: false

- id: brain-check-installed
  name: brain check
  description: The same, with the brain that is on the PATH, so that nothing is compiled.
  entry: brain check
  language: system
  always_run: true
  pass_filenames: false
