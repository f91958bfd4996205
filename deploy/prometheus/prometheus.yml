# For docker-compose.yml.
global:
  scrape_interval: 15s
  evaluation_interval: 15s

rule_files:
  - alerts.yml
  - poller-alerts.yml

scrape_configs:
  - job_name: kugiri
    # Docker's DNS gives one address for each replica, so scaling needs no change here.
    dns_sd_configs:
      - names: [worker]
        type: A
        port: 6066

  - job_name: kugiri-poller
    # Without the `poller` profile the name has no address, so there is no target to be reported as down.
    dns_sd_configs:
      - names: [poller]
        type: A
        port: 6068
