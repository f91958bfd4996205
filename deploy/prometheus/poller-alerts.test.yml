# promtool test rules poller-alerts.test.yml. A check without exp_alerts says that the alert is silent.
rule_files: [poller-alerts.yml]
evaluation_interval: 1m

tests:
  - name: one feed passes a day of failures, one recovers, and one is gone
    interval: 1m
    input_series:
      - {series: 'kugiri_poller_feed_failing_seconds{feed="a"}', values: 86100+60x20}
      - {series: 'kugiri_poller_feed_failing_seconds{feed="b"}', values: 86100+60x7 0x12}
      - {series: 'kugiri_poller_feed_failing_seconds{feed="c"}', values: 0x5 0+60x14}
      - {series: 'kugiri_poller_feed_gone{feed="c"}', values: 0x5 1x14}
    alert_rule_test:
      - {alertname: KugiriFeedDead, eval_time: 9m}
      - alertname: KugiriFeedDead
        eval_time: 12m
        exp_alerts:
          - exp_labels: {severity: warning, feed: a}
            exp_annotations: {summary: "a is gone, or has failed for over a day."}
          - exp_labels: {severity: warning, feed: c}
            exp_annotations: {summary: "c is gone, or has failed for over a day."}

  - name: one poller loses Kafka, and another dies
    interval: 1m
    input_series:
      - {series: 'kugiri_poller_ready{instance="a"}', values: 1 0x9}
      - {series: 'up{job="kugiri-poller",instance="b"}', values: 1 0x9}
      - {series: 'up{job="kugiri",instance="c"}', values: 0x10}
    alert_rule_test:
      - {alertname: KugiriPollerWaiting, eval_time: 4m}
      - {alertname: KugiriPollerDown, eval_time: 4m}
      - alertname: KugiriPollerWaiting
        eval_time: 7m
        exp_alerts:
          - exp_labels: {severity: critical, instance: a}
            exp_annotations: {summary: "a cannot send to Kafka."}
      - alertname: KugiriPollerDown
        eval_time: 7m
        exp_alerts:
          - exp_labels: {severity: critical, job: kugiri-poller, instance: b}
            exp_annotations: {summary: "b does not answer, so no feed is followed."}
