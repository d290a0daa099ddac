global:
  scrape_interval: 15s
  evaluation_interval: 15s

rule_files: [alerts.yaml]

scrape_configs:
  # By address, not by name: that finds every replica, and passes the admin listener's Host check.
  - job_name: vitrine
    dns_sd_configs:
      - names: [composer, profile, cards, ranking, ingest, harvester]
        type: A
        port: 8081
    relabel_configs:
      - source_labels: [__meta_dns_name]
        target_label: role
