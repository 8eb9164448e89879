FROM python:3.11-slim-bookworm

ARG EXTRAS=ocr,postgres
ENV PYTHONUNBUFFERED=1 GUIDANG_HOST=0.0.0.0

COPY . /src
RUN pip install --no-cache-dir --constraint /src/constraints.txt "/src[$EXTRAS]" \
    && rm -rf /src \
    && useradd --create-home --uid 10001 guidang

USER 10001
WORKDIR /home/guidang
EXPOSE 8000
ENTRYPOINT ["guidang"]
CMD ["gateway"]
