# promtool test rules alerts.test.yml. A check without exp_alerts says that the alert is silent.
rule_files: [alerts.yml]
evaluation_interval: 1m

tests:
  - name: the last worker goes
    interval: 1m
    input_series:
      - {series: 'kugiri_ready{instance="a"}', values: 1x5 stale}
    alert_rule_test:
      - {alertname: KugiriNoWorkers, eval_time: 7m}
      - alertname: KugiriNoWorkers
        eval_time: 9m
        exp_alerts:
          - exp_labels: {severity: critical}
            exp_annotations:
              summary: "No worker is serving metrics."

  - name: one worker dies and another only restarts
    interval: 1m
    input_series:
      - {series: 'up{job="kugiri",instance="a"}', values: 1 0x5}
      - {series: 'up{job="kugiri",instance="b"}', values: 1 1 1 0 0 1}
      - {series: 'up{job="other",instance="c"}', values: 0x5}
    alert_rule_test:
      - {alertname: KugiriWorkerDown, eval_time: 2m}
      - alertname: KugiriWorkerDown
        eval_time: 4m
        exp_alerts:
          - exp_labels: {severity: warning, job: kugiri, instance: a}
            exp_annotations:
              summary: "a does not answer."

  - name: a worker gets stuck
    interval: 1m
    input_series:
      - {series: 'kugiri_healthy{instance="a"}', values: 1 1 0x5}
    alert_rule_test:
      - {alertname: KugiriWorkerStuck, eval_time: 1m}
      - alertname: KugiriWorkerStuck
        eval_time: 4m
        exp_alerts:
          - exp_labels: {severity: critical, instance: a}
            exp_annotations:
              summary: "a is stuck and needs a restart."

  - name: Redis stays away, a rebalance passes
    interval: 1m
    input_series:
      - {series: 'kugiri_waiting{instance="a",cause="redis"}', values: 0 1x9}
      - {series: 'kugiri_waiting{instance="a",cause="group"}', values: 0 0 0 0 1 1 0}
    alert_rule_test:
      - {alertname: KugiriWorkerWaiting, eval_time: 3m}
      - alertname: KugiriWorkerWaiting
        eval_time: 5m
        exp_alerts:
          - exp_labels: {severity: critical, instance: a, cause: redis}
            exp_annotations:
              summary: "a is waiting for: redis. Its log says why."

  - name: a stalled worker and an idle one
    interval: 1m
    input_series:
      - {series: 'kugiri_last_commit_age_seconds{instance="stalled"}', values: 0+60x20}
      - {series: 'kugiri_consumer_lag{instance="stalled"}', values: 7x20}
      - {series: 'kugiri_last_commit_age_seconds{instance="idle"}', values: 0+60x20}
      - {series: 'kugiri_consumer_lag{instance="idle"}', values: 0x20}
    alert_rule_test:
      - {alertname: KugiriNoCommits, eval_time: 5m}
      - alertname: KugiriNoCommits
        eval_time: 10m
        exp_alerts:
          - exp_labels: {severity: critical, instance: stalled}
            exp_annotations:
              summary: "stalled has posts waiting and commits nothing."

  - name: a backlog grows, then shrinks
    interval: 1m
    input_series:
      - {series: 'kugiri_consumer_lag{instance="a"}', values: 0+1000x30 30000-500x30}
    alert_rule_test:
      - alertname: KugiriFallingBehind
        eval_time: 25m
        exp_alerts:
          - exp_labels: {severity: warning}
            exp_annotations:
              summary: "The backlog keeps growing. Add workers, up to one a partition."
      - {alertname: KugiriFallingBehind, eval_time: 55m}

  - name: events are quick, then slow
    interval: 1m
    input_series:
      - {series: 'kugiri_delay_seconds_bucket{le="60"}', values: 0+100x20 2000x30}
      - {series: 'kugiri_delay_seconds_bucket{le="300"}', values: 0+100x50}
      - {series: 'kugiri_delay_seconds_bucket{le="+Inf"}', values: 0+100x50}
    alert_rule_test:
      - {alertname: KugiriSlowEvents, eval_time: 20m}
      - alertname: KugiriSlowEvents
        eval_time: 45m
        exp_alerts:
          - exp_labels: {severity: warning}
            exp_annotations:
              summary: "More than one post in twenty waits over a minute for its event."

  - name: a few bad messages, then nothing else
    interval: 1m
    input_series:
      - {series: 'kugiri_posts_total', values: 0+100x30 3000x30}
      - {series: 'kugiri_dead_letters_total{reason="invalid_json"}', values: 0+1x60}
    alert_rule_test:
      - {alertname: KugiriManyDeadLetters, eval_time: 30m}
      - alertname: KugiriManyDeadLetters
        eval_time: 55m
        exp_alerts:
          - exp_labels: {severity: warning}
            exp_annotations:
              summary: "There is more than one dead letter to twenty events. `kugiri dead-letters list` gives the reasons."
      - {alertname: KugiriValidPostRefused, eval_time: 55m}

  - name: one valid post fails
    interval: 1m
    input_series:
      - {series: 'kugiri_dead_letters_total{reason="processing_error"}', values: 0x5 1x30}
    alert_rule_test:
      - alertname: KugiriValidPostRefused
        eval_time: 7m
        exp_alerts:
          - exp_labels: {severity: warning, reason: processing_error}
            exp_annotations:
              summary: "A valid post got no event: processing_error."
      - {alertname: KugiriValidPostRefused, eval_time: 30m}

  - name: the posts turn into noise
    interval: 1m
    input_series:
      - {series: 'kugiri_tokens_total', values: 0+1000x120}
      - {series: 'kugiri_unknown_tokens_total', values: 0+50x60 3000+600x60}
    alert_rule_test:
      - {alertname: KugiriManyUnknownWords, eval_time: 60m}
      - alertname: KugiriManyUnknownWords
        eval_time: 115m
        exp_alerts:
          - exp_labels: {severity: warning}
            exp_annotations:
              summary: "Over 30% of words have no vector. The posts may be garbled, or unlike the model's corpus."

  - name: one worker finds posts expired as it starts, and another later
    interval: 1m
    input_series:
      - {series: 'kugiri_expired_messages_total{instance="a"}', values: 9x200}
      - {series: 'kugiri_expired_messages_total{instance="b"}', values: 0x99 5x100}
    alert_rule_test:
      - alertname: KugiriPostsExpired
        eval_time: 2m
        exp_alerts:
          - exp_labels: {severity: critical, instance: a}
            exp_annotations:
              summary: "Kafka's retention removed posts before they were read. Send them again."
      - {alertname: KugiriPostsExpired, eval_time: 90m}
      - alertname: KugiriPostsExpired
        eval_time: 110m
        exp_alerts:
          - exp_labels: {severity: critical, instance: b}
            exp_annotations:
              summary: "Kafka's retention removed posts before they were read. Send them again."

  - name: a new worker gives up a post at once
    interval: 1m
    input_series:
      - {series: 'kugiri_dead_letters_total{reason="crash"}', values: 1x100}
    alert_rule_test:
      - alertname: KugiriPostCrashesWorkers
        eval_time: 2m
        exp_alerts:
          - exp_labels: {severity: warning, reason: crash}
            exp_annotations:
              summary: "A post killed or hung a worker four times, and is now a dead letter."
      - {alertname: KugiriPostCrashesWorkers, eval_time: 90m}
