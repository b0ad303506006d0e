FROM python:3.11-slim AS build
COPY . /source
RUN python -m venv /opt/trialsift \
    && /opt/trialsift/bin/pip install --no-cache-dir --only-binary :all: -c /source/constraints.txt /source

FROM python:3.11-slim
RUN useradd --uid 10001 --create-home trialsift
COPY --from=build /opt/trialsift /opt/trialsift
ENV PATH=/opt/trialsift/bin:$PATH
USER 10001
WORKDIR /home/trialsift
EXPOSE 8000
HEALTHCHECK --start-period=30s CMD ["python", "-c", "import urllib.request as web; web.urlopen('http://127.0.0.1:8000/healthz')"]
ENTRYPOINT ["trialsift"]
CMD ["serve", "--host", "0.0.0.0"]
