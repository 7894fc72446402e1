- id: kitroute-check
  name: kitroute check
  description: Fails when .kitroute/manifest.json is out of date, or the project breaks its policy
  entry: kitroute check
  language: rust
  pass_filenames: false
  always_run: true
- id: kitroute-check-installed
  name: kitroute check
  description: The same check, with the kitroute that is in PATH, so that nothing is compiled
  entry: kitroute check
  language: system
  pass_filenames: false
  always_run: true
