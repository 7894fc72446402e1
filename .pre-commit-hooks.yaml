- id: kitroute-check
  name: kitroute check
  description: Fails when .kitroute/manifest.json is out of date, or the project breaks its policy
  entry: kitroute check
  language: rust
  pass_filenames: false
  always_run: true
