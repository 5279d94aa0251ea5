- id: touchpaper
  name: Check Bottlerocket user data
  description: Walks the repository, since a named TOML file would always be judged as user data.
  entry: touchpaper check
  language: system
  pass_filenames: false
  always_run: true
