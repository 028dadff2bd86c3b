# Untried: no test runs this file. Build it in pmufs's directory, after "./dev package":
#   docker build -t pmufs -f examples/docker/Dockerfile build-package
FROM debian:12
COPY pmufs_*.deb /tmp/
RUN apt-get update && apt-get install -y --no-install-recommends /tmp/pmufs_*.deb linux-perf
