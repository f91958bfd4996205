# The rules expect `kugiri poll --web-port` in a scrape job named `kugiri-poller`. docs/polling.md explains them.
groups:
  - name: kugiri-poller
    rules:
      - alert: KugiriFeedDead
        expr: kugiri_poller_feed_failing_seconds > 86400 or kugiri_poller_feed_gone == 1
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.feed }} is gone, or has failed for over a day."

      - alert: KugiriPollerWaiting
        expr: kugiri_poller_ready == 0
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.instance }} cannot send to Kafka."

      - alert: KugiriPollerDown
        expr: up{job="kugiri-poller"} == 0
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.instance }} does not answer, so no feed is followed."
