# Untried: no test runs this file. It takes pmufs from a submodule in third_party/pmufs.
name: PMUs
on: [push, pull_request]
jobs:
  verify:
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v4
        with:
          submodules: true
      - name: Install pmufs
        run: |
          third_party/pmufs/dev build
          sudo make -C third_party/pmufs/build install
      - name: Allow user namespaces and perf events
        run: |
          sudo sysctl kernel.apparmor_restrict_unprivileged_userns=0
          sudo sysctl kernel.perf_event_paranoid=-1
          pmufs doctor
      - run: make
      - run: pmufs verify --all -- ./my-tool -e {}
