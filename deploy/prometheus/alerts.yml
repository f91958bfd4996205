# The rules expect the workers in a scrape job named `kugiri`. docs/operations.md says what to do for each failure.
groups:
  - name: kugiri
    rules:
      - alert: KugiriNoWorkers
        expr: absent(kugiri_ready)
        for: 2m
        labels: {severity: critical}
        annotations:
          summary: No worker is serving metrics.

      - alert: KugiriWorkerDown
        expr: up{job="kugiri"} == 0
        for: 2m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.instance }} does not answer."

      - alert: KugiriWorkerStuck
        expr: kugiri_healthy == 0
        for: 1m
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.instance }} is stuck and needs a restart."

      - alert: KugiriWorkerWaiting
        expr: kugiri_waiting == 1
        for: 3m
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.instance }} is waiting for: {{ $labels.cause }}. Its log says why."

      # The age alone also grows on an idle worker.
      - alert: KugiriNoCommits
        expr: kugiri_last_commit_age_seconds > 300 and kugiri_consumer_lag > 0
        for: 2m
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.instance }} has posts waiting and commits nothing."

      # These two counters can rise in a worker's first seconds, before any scrape has seen them at 0.
      - alert: KugiriPostsExpired
        expr: >
          increase(kugiri_expired_messages_total[1h]) > 0
          or (kugiri_expired_messages_total > 0 unless kugiri_expired_messages_total offset 1h)
        labels: {severity: critical}
        annotations:
          summary: Kafka's retention removed posts before they were read. Send them again.

      - alert: KugiriPostCrashesWorkers
        expr: >
          increase(kugiri_dead_letters_total{reason="crash"}[1h]) > 0
          or (kugiri_dead_letters_total{reason="crash"} > 0 unless kugiri_dead_letters_total offset 1h)
        labels: {severity: warning}
        annotations:
          summary: A post killed or hung a worker four times, and is now a dead letter.

      # A backlog that shrinks is being dealt with.
      - alert: KugiriFallingBehind
        expr: (sum(kugiri_consumer_lag) > 1000) > sum(kugiri_consumer_lag offset 10m)
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: The backlog keeps growing. Add workers, up to one a partition.

      - alert: KugiriSlowEvents
        expr: histogram_quantile(0.95, sum by (le) (rate(kugiri_delay_seconds_bucket[5m]))) > 60
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: More than one post in twenty waits over a minute for its event.

      - alert: KugiriManyDeadLetters
        expr: sum(rate(kugiri_dead_letters_total[10m])) > 0.05 * sum(rate(kugiri_posts_total[10m]))
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: There is more than one dead letter to twenty events. `kugiri dead-letters list` gives the reasons.

      - alert: KugiriValidPostRefused
        expr: sum by (reason) (increase(kugiri_dead_letters_total{reason=~"processing_error|event_too_large"}[15m])) > 0
        labels: {severity: warning}
        annotations:
          summary: "A valid post got no event: {{ $labels.reason }}."

      - alert: KugiriManyUnknownWords
        expr: sum(rate(kugiri_unknown_tokens_total[15m])) / sum(rate(kugiri_tokens_total[15m])) > 0.3
        for: 30m
        labels: {severity: warning}
        annotations:
          summary: Over 30% of words have no vector. The posts may be garbled, or unlike the model's corpus.
