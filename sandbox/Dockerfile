# The image for job.yaml: Loa on a base that has glibc, bash, git and your toolchain. Build it from an installed Loa:
#   docker build --file ~/.loa/sandbox/Dockerfile --build-arg BASE=python:3.12 --tag loa-job ~/.loa
ARG BASE=buildpack-deps:bookworm
FROM ${BASE}
COPY --chmod=755 bin/loa sandbox/loa-job /usr/local/bin/
USER 10001:10001
ENTRYPOINT ["loa-job"]
