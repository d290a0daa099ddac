# Do not edit: make-rules writes this from deploy/prometheus/alerts.yaml.
apiVersion: monitoring.coreos.com/v1
kind: PrometheusRule
metadata:
  name: vitrine
spec:
  # docs/runbook.md has an entry for each alert.
  groups:
    - name: vitrine
      rules:
        - alert: VitrineAbsent
          expr: absent(vitrine_build_info)
          for: 2m
          labels: {severity: page}
          annotations:
            summary: "No Vitrine process is being scraped"
            runbook: docs/runbook.md#vitrineabsent

        - alert: VitrineReplicaDown
          expr: up{job="vitrine"} == 0
          for: 5m
          labels: {severity: ticket}
          annotations:
            summary: "{{ $labels.instance }} does not answer"
            runbook: docs/runbook.md#vitrinereplicadown

        - alert: VitrinePagesFailing
          expr: |
            sum(rate(vitrine_rpc_errors_total{method="ComposeHome", kind=~"Unavailable|DeadlineExceeded|Overloaded|Internal"}[5m]))
              / sum(rate(vitrine_rpc_seconds_count{method="ComposeHome"}[5m])) > 0.01
          for: 2m
          labels: {severity: page}
          annotations:
            summary: "Over 1% of pages fail"
            runbook: docs/runbook.md#vitrinepagesfailing

        - alert: VitrinePagesSlow
          expr: histogram_quantile(0.99, sum by (le) (rate(vitrine_rpc_seconds_bucket{method="ComposeHome"}[5m]))) > 0.1
          for: 10m
          labels: {severity: ticket}
          annotations:
            summary: "Over 1% of pages take more than 100 ms"
            runbook: docs/runbook.md#vitrinepagesslow

        - alert: VitrinePagesDegraded
          expr: |
            sum by (leg) (rate(vitrine_degraded_pages_total[5m]))
              / ignoring (leg) group_left sum(rate(vitrine_rpc_seconds_count{method="ComposeHome"}[5m])) > 0.05
          for: 5m
          labels: {severity: page}
          annotations:
            summary: "Over 5% of pages go without current {{ $labels.leg }}"
            runbook: docs/runbook.md#vitrinepagesdegraded

        - alert: VitrineEventsFailing
          expr: |
            sum(rate(vitrine_rpc_errors_total{method="RecordEvents", kind=~"Unavailable|DeadlineExceeded|Overloaded|Internal"}[5m]))
              / sum(rate(vitrine_rpc_seconds_count{method="RecordEvents"}[5m])) > 0.01
          for: 5m
          labels: {severity: page}
          annotations:
            summary: "Over 1% of event batches cannot be stored"
            runbook: docs/runbook.md#vitrineeventsfailing

        - alert: VitrineWritesRefused
          expr: max by (instance) (vitrine_writes_refused) == 1
          for: 1m
          labels: {severity: page}
          annotations:
            summary: "The data folder of {{ $labels.instance }} refuses writes"
            runbook: docs/runbook.md#vitrinewritesrefused

        - alert: VitrineEventsFromOneAddress
          expr: max by (instance) (vitrine_events_from_one_address) == 1
          for: 15m
          labels: {severity: ticket}
          annotations:
            summary: "All events reach {{ $labels.instance }} from one address: make the proxy send X-Forwarded-For"
            runbook: docs/runbook.md#vitrineeventsfromoneaddress

        - alert: VitrineStockStale
          expr: max by (shop) (vitrine_stock_age_seconds) > 120
          for: 1m
          labels: {severity: page}
          annotations:
            summary: "The stock of {{ $labels.shop }} has not been confirmed for 2 minutes"
            runbook: docs/runbook.md#vitrinestockstale

        - alert: VitrineHarvestStale
          expr: time() - max by (shop) (vitrine_harvest_timestamp_seconds) > 900
          for: 5m
          labels: {severity: ticket}
          annotations:
            summary: "The cards of {{ $labels.shop }} have not been checked for 15 minutes"
            runbook: docs/runbook.md#vitrineharveststale

        - alert: VitrineLogLagging
          expr: max by (topic) (vitrine_log_lag_records) > 10000
          for: 10m
          labels: {severity: ticket}
          annotations:
            summary: "A reader of {{ $labels.topic }} is over 10,000 records behind"
            runbook: docs/runbook.md#vitrineloglagging

        - alert: VitrineLogStalled
          expr: max by (topic) (vitrine_log_stalled) == 1
          for: 5m
          labels: {severity: page}
          annotations:
            summary: "A reader of {{ $labels.topic }} cannot go on"
            runbook: docs/runbook.md#vitrinelogstalled

        - alert: VitrineRecordsSetAside
          expr: sum by (topic) (increase(vitrine_records_set_aside_total[1h])) > 0
          labels: {severity: ticket}
          annotations:
            summary: "Damaged records of {{ $labels.topic }} were set aside"
            runbook: docs/runbook.md#vitrinerecordssetaside

        - alert: VitrineCatalogDamaged
          expr: sum(increase(vitrine_catalog_damaged_total[1h])) > 0
          labels: {severity: ticket}
          annotations:
            summary: "A file of the catalogue was damaged"
            runbook: docs/runbook.md#vitrinecatalogdamaged

        - alert: VitrineTaskFailing
          expr: sum by (task) (rate(vitrine_task_failures_total[2m])) > 0
          for: 10m
          labels: {severity: ticket}
          annotations:
            summary: "Background work keeps failing: {{ $labels.task }}"
            runbook: docs/runbook.md#vitrinetaskfailing

        - alert: VitrineRoleUnreachable
          expr: min by (service) (vitrine_mesh_replicas) == 0
          for: 2m
          labels: {severity: page}
          annotations:
            summary: "A process reaches no {{ $labels.service }} replica"
            runbook: docs/runbook.md#vitrineroleunreachable

        - alert: VitrineFeedFailing
          expr: max by (shop, feed) (vitrine_feed_failing) == 1
          for: 15m
          labels: {severity: ticket}
          annotations:
            summary: "The feed {{ $labels.feed }} of {{ $labels.shop }} is failing"
            runbook: docs/runbook.md#vitrinefeedfailing

        - alert: VitrineShopifySilent
          expr: max by (shop, webhooks) (vitrine_shopify_silent) == 1
          for: 15m
          labels: {severity: ticket}
          annotations:
            summary: "Shopify's webhooks for the {{ $labels.webhooks }} of {{ $labels.shop }} have stopped"
            runbook: docs/runbook.md#vitrineshopifysilent

        - alert: VitrineCollectorFailing
          expr: max by (shop, collector) (vitrine_collector_failing) == 1
          for: 1h
          labels: {severity: ticket}
          annotations:
            summary: "The collector {{ $labels.collector }} of {{ $labels.shop }} is failing"
            runbook: docs/runbook.md#vitrinecollectorfailing

        - alert: VitrinePollsFailing
          expr: sum(rate(vitrine_polls_total{outcome="failed"}[1h])) / sum(rate(vitrine_polls_total[1h])) > 0.5
          for: 15m
          labels: {severity: ticket}
          annotations:
            summary: "Most of the card poller's polls fail"
            runbook: docs/runbook.md#vitrinepollsfailing
