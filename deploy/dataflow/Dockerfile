# Build from the repository's root, with --target worker or --target template. See docs/scale.md.

# Both must be those of the launcher, or Beam refuses the job.
ARG PYTHON=3.11
ARG BEAM=2.78.0
FROM apache/beam_python${PYTHON}_sdk:${BEAM} AS beam

# The full image has a compiler for the kernel, and the slim one does not.
FROM python:${PYTHON} AS build
COPY setup.py pyproject.toml README.md /src/
COPY pipeline /src/pipeline
COPY transforms /src/transforms
COPY formats /src/formats
COPY stylometry /src/stylometry
COPY configs /src/configs
RUN pip wheel --no-deps --wheel-dir /wheel /src

FROM python:${PYTHON}-slim AS worker
ARG BEAM
COPY --from=beam /opt/apache/beam /opt/apache/beam
COPY --from=build /wheel /wheel
RUN pip install --no-cache-dir "$(ls /wheel/*.whl)[gcp,aws]" "apache-beam==${BEAM}" && pip check
# Dataflow starts a process for each core, so threads in BLAS would only fight them.
ENV OPENBLAS_NUM_THREADS=1
ENTRYPOINT ["/opt/apache/beam/boot"]

FROM worker AS template
COPY --from=gcr.io/dataflow-templates-base/python311-template-launcher-base:latest \
    /opt/google/dataflow/python_template_launcher /opt/google/dataflow/python_template_launcher
COPY deploy/dataflow/launch.py /template/launch.py
# Where the worker stage was pushed. Jobs use it unless they name another sdk_container_image.
ARG WORKER_IMAGE
ENV SAMEHAND_WORKER_IMAGE=${WORKER_IMAGE}
ENV FLEX_TEMPLATE_PYTHON_PY_FILE=/template/launch.py
ENTRYPOINT ["/opt/google/dataflow/python_template_launcher"]
