# From the repository's root: docker build -f deploy/Dockerfile -t kugiri:0.2.0 .
# The full image has a compiler, which faust-streaming needs on Arm, where it has no wheel.
FROM python:3.11.14-bookworm AS build
ENV PIP_NO_CACHE_DIR=1 PIP_DISABLE_PIP_VERSION_CHECK=1
WORKDIR /src
COPY requirements/daemon.txt requirements/
RUN python -m venv --without-pip /opt/kugiri && pip --python /opt/kugiri install -r requirements/daemon.txt
COPY pyproject.toml README.md LICENSE ./
COPY daemon daemon
RUN pip --python /opt/kugiri install --no-deps .

FROM python:3.11.14-slim-bookworm
# A new Docker volume takes the owner of the folder that it is mounted on.
RUN useradd --uid 10001 --user-group --home-dir /var/lib/kugiri kugiri \
    && install -d -o kugiri -g kugiri /var/lib/kugiri /var/lib/kugiri-history
COPY --from=build /opt/kugiri /opt/kugiri
ENV PATH=/opt/kugiri/bin:$PATH
USER 10001:10001
WORKDIR /var/lib/kugiri
EXPOSE 6066 6067
ENTRYPOINT ["kugiri"]
CMD ["run"]
