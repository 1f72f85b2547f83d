# From the repository's root: docker build -f deploy/Dockerfile -t rackproof .
ARG BASE=python:3.11-slim
FROM $BASE AS build
COPY . /source
# As constraints, requirements.txt fixes each version and brings none of the test tools.
RUN python3 -m venv /opt/rackproof \
    && /opt/rackproof/bin/pip install --no-cache-dir --constraint /source/requirements.txt /source

FROM $BASE
RUN useradd --system --uid 10001 --create-home --home-dir /var/lib/rackproof rackproof
COPY --from=build /opt/rackproof /opt/rackproof
ENV PATH=/opt/rackproof/bin:$PATH RACKPROOF_DATA_DIR=/var/lib/rackproof PYTHONUNBUFFERED=1
USER rackproof
WORKDIR /var/lib/rackproof
VOLUME /var/lib/rackproof
EXPOSE 8000
ENTRYPOINT ["rackproof"]
CMD ["serve", "--host", "0.0.0.0"]
