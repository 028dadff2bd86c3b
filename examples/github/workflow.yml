# This takes pmufs from a submodule in third_party/pmufs. "uses: OWNER/pmufs@COMMIT" needs none.
name: PMUs
on: [push, pull_request]
jobs:
  verify:
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v4
        with:
          submodules: true
      - uses: ./third_party/pmufs
      - run: make
      - run: pmufs verify --all -- ./my-tool -e {}
