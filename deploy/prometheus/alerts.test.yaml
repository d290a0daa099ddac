# Each alert is quiet at minute 20, through noise below its threshold, and fires once the fault has lasted.
rule_files: [alerts.yaml]
tests:
  - interval: 1m
    input_series:
      - series: 'vitrine_build_info'
        values: 1x20 stale
    alert_rule_test:
      - {alertname: VitrineAbsent, eval_time: 20m}
      - alertname: VitrineAbsent
        eval_time: 45m
        exp_alerts:
          - exp_labels: {severity: page}
            exp_annotations:
              summary: "No Vitrine process is being scraped"
              runbook: docs/runbook.md#vitrineabsent

  - interval: 1m
    input_series:
      - series: 'up{job="vitrine", instance="a:8081"}'
        values: 1x20 0x40
      - series: 'up{job="other", instance="b:80"}'
        values: 0x60
    alert_rule_test:
      - {alertname: VitrineReplicaDown, eval_time: 20m}
      - alertname: VitrineReplicaDown
        eval_time: 45m
        exp_alerts:
          - exp_labels: {severity: ticket, job: "vitrine", instance: "a:8081"}
            exp_annotations:
              summary: "a:8081 does not answer"
              runbook: docs/runbook.md#vitrinereplicadown

  - interval: 1m
    input_series:
      - series: 'vitrine_rpc_seconds_count{method="ComposeHome"}'
        values: 0+1000x60
      - series: 'vitrine_rpc_errors_total{method="ComposeHome", kind="Internal"}'
        values: 0+5x20 150+50x39
      - series: 'vitrine_rpc_errors_total{method="ComposeHome", kind="InvalidArgument"}'
        values: 0+500x60
    alert_rule_test:
      - {alertname: VitrinePagesFailing, eval_time: 20m}
      - alertname: VitrinePagesFailing
        eval_time: 45m
        exp_alerts:
          - exp_labels: {severity: page}
            exp_annotations:
              summary: "Over 1% of pages fail"
              runbook: docs/runbook.md#vitrinepagesfailing

  - interval: 1m
    input_series:
      - series: 'vitrine_rpc_seconds_bucket{method="ComposeHome", le="0.1"}'
        values: 0+995x20 20800+900x39
      - series: 'vitrine_rpc_seconds_bucket{method="ComposeHome", le="0.25"}'
        values: 0+1000x60
      - series: 'vitrine_rpc_seconds_bucket{method="ComposeHome", le="+Inf"}'
        values: 0+1000x60
    alert_rule_test:
      - {alertname: VitrinePagesSlow, eval_time: 20m}
      - alertname: VitrinePagesSlow
        eval_time: 45m
        exp_alerts:
          - exp_labels: {severity: ticket}
            exp_annotations:
              summary: "Over 1% of pages take more than 100 ms"
              runbook: docs/runbook.md#vitrinepagesslow

  - interval: 1m
    input_series:
      - series: 'vitrine_rpc_seconds_count{method="ComposeHome"}'
        values: 0+1000x60
      - series: 'vitrine_degraded_pages_total{leg="profile"}'
        values: 0+40x20 900+100x39
      - series: 'vitrine_degraded_pages_total{leg="cards"}'
        values: 0+40x60
    alert_rule_test:
      - {alertname: VitrinePagesDegraded, eval_time: 20m}
      - alertname: VitrinePagesDegraded
        eval_time: 45m
        exp_alerts:
          - exp_labels: {severity: page, leg: "profile"}
            exp_annotations:
              summary: "Over 5% of pages go without current profile"
              runbook: docs/runbook.md#vitrinepagesdegraded

  - interval: 1m
    input_series:
      - series: 'vitrine_rpc_seconds_count{method="RecordEvents"}'
        values: 0+1000x60
      - series: 'vitrine_rpc_errors_total{method="RecordEvents", kind="Unavailable"}'
        values: 0+5x20 150+50x39
    alert_rule_test:
      - {alertname: VitrineEventsFailing, eval_time: 20m}
      - alertname: VitrineEventsFailing
        eval_time: 45m
        exp_alerts:
          - exp_labels: {severity: page}
            exp_annotations:
              summary: "Over 1% of event batches cannot be stored"
              runbook: docs/runbook.md#vitrineeventsfailing

  - interval: 1m
    input_series:
      - series: 'vitrine_stock_age_seconds{shop="uk", instance="a"}'
        values: 1x20 61+60x39
      - series: 'vitrine_stock_age_seconds{shop="uk", instance="b"}'
        values: 1x60
    alert_rule_test:
      - {alertname: VitrineStockStale, eval_time: 20m}
      - alertname: VitrineStockStale
        eval_time: 45m
        exp_alerts:
          - exp_labels: {severity: page, shop: "uk"}
            exp_annotations:
              summary: "The stock of uk has not been confirmed for 2 minutes"
              runbook: docs/runbook.md#vitrinestockstale

  - interval: 1m
    input_series:
      - series: 'vitrine_harvest_timestamp_seconds{shop="uk"}'
        values: 0+60x20 1200x39
    alert_rule_test:
      - {alertname: VitrineHarvestStale, eval_time: 20m}
      - alertname: VitrineHarvestStale
        eval_time: 45m
        exp_alerts:
          - exp_labels: {severity: ticket, shop: "uk"}
            exp_annotations:
              summary: "The cards of uk have not been checked for 15 minutes"
              runbook: docs/runbook.md#vitrineharveststale

  - interval: 1m
    input_series:
      - series: 'vitrine_log_lag_records{topic="events"}'
        values: 0x10 50000x5 0x4 20000x40
    alert_rule_test:
      - {alertname: VitrineLogLagging, eval_time: 20m}
      - alertname: VitrineLogLagging
        eval_time: 45m
        exp_alerts:
          - exp_labels: {severity: ticket, topic: "events"}
            exp_annotations:
              summary: "A reader of events is over 10,000 records behind"
              runbook: docs/runbook.md#vitrineloglagging

  - interval: 1m
    input_series:
      - series: 'vitrine_log_stalled{topic="facts"}'
        values: 0x17 1 1 0 1x40
    alert_rule_test:
      - {alertname: VitrineLogStalled, eval_time: 20m}
      - alertname: VitrineLogStalled
        eval_time: 45m
        exp_alerts:
          - exp_labels: {severity: page, topic: "facts"}
            exp_annotations:
              summary: "A reader of facts cannot go on"
              runbook: docs/runbook.md#vitrinelogstalled

  - interval: 1m
    input_series:
      - series: 'vitrine_records_set_aside_total{topic="events"}'
        values: 0x20 1x39
    alert_rule_test:
      - {alertname: VitrineRecordsSetAside, eval_time: 20m}
      - alertname: VitrineRecordsSetAside
        eval_time: 45m
        exp_alerts:
          - exp_labels: {severity: ticket, topic: "events"}
            exp_annotations:
              summary: "Damaged records of events were set aside"
              runbook: docs/runbook.md#vitrinerecordssetaside

  - interval: 1m
    input_series:
      - series: vitrine_catalog_damaged_total
        values: 0x20 1x39
    alert_rule_test:
      - {alertname: VitrineCatalogDamaged, eval_time: 20m}
      - alertname: VitrineCatalogDamaged
        eval_time: 45m
        exp_alerts:
          - exp_labels: {severity: ticket}
            exp_annotations:
              summary: "A file of the catalogue was damaged"
              runbook: docs/runbook.md#vitrinecatalogdamaged

  - interval: 1m
    input_series:
      - series: 'vitrine_task_failures_total{task="refreshing cards"}'
        values: 0x15 9x4 19+10x39
    alert_rule_test:
      - {alertname: VitrineTaskFailing, eval_time: 20m}
      - alertname: VitrineTaskFailing
        eval_time: 45m
        exp_alerts:
          - exp_labels: {severity: ticket, task: "refreshing cards"}
            exp_annotations:
              summary: "Background work keeps failing: refreshing cards"
              runbook: docs/runbook.md#vitrinetaskfailing

  - interval: 1m
    input_series:
      - series: 'vitrine_mesh_replicas{service="cards", instance="a"}'
        values: 1x20 0x39
      - series: 'vitrine_mesh_replicas{service="cards", instance="b"}'
        values: 2x60
    alert_rule_test:
      - {alertname: VitrineRoleUnreachable, eval_time: 20m}
      - alertname: VitrineRoleUnreachable
        eval_time: 45m
        exp_alerts:
          - exp_labels: {severity: page, service: "cards"}
            exp_annotations:
              summary: "A process reaches no cards replica"
              runbook: docs/runbook.md#vitrineroleunreachable

  - interval: 1m
    input_series:
      - series: 'vitrine_feed_failing{shop="uk", feed="products"}'
        values: 0x9 1x9 0 1x39
      - series: 'vitrine_feed_failing{shop="uk", feed="orders"}'
        values: 0x60
    alert_rule_test:
      - {alertname: VitrineFeedFailing, eval_time: 20m}
      - alertname: VitrineFeedFailing
        eval_time: 45m
        exp_alerts:
          - exp_labels: {severity: ticket, shop: "uk", feed: "products"}
            exp_annotations:
              summary: "The feed products of uk is failing"
              runbook: docs/runbook.md#vitrinefeedfailing

  - interval: 1m
    input_series:
      - series: 'vitrine_collector_failing{shop="uk", collector="journal"}'
        values: 1x20 0 1x70
    alert_rule_test:
      - {alertname: VitrineCollectorFailing, eval_time: 20m}
      - alertname: VitrineCollectorFailing
        eval_time: 90m
        exp_alerts:
          - exp_labels: {severity: ticket, shop: "uk", collector: "journal"}
            exp_annotations:
              summary: "The collector journal of uk is failing"
              runbook: docs/runbook.md#vitrinecollectorfailing

  - interval: 1m
    input_series:
      - series: 'vitrine_polls_total{outcome="answered"}'
        values: 0+10x20 200x39
      - series: 'vitrine_polls_total{outcome="failed"}'
        values: 0+4x20 130+50x39
    alert_rule_test:
      - {alertname: VitrinePollsFailing, eval_time: 20m}
      - alertname: VitrinePollsFailing
        eval_time: 45m
        exp_alerts:
          - exp_labels: {severity: ticket}
            exp_annotations:
              summary: "Most of the card poller's polls fail"
              runbook: docs/runbook.md#vitrinepollsfailing

  - interval: 1m
    input_series:
      - series: 'vitrine_writes_refused{instance="a:8081"}'
        values: 0x19 1x40
    alert_rule_test:
      - {alertname: VitrineWritesRefused, eval_time: 20m}
      - alertname: VitrineWritesRefused
        eval_time: 45m
        exp_alerts:
          - exp_labels: {severity: page, instance: "a:8081"}
            exp_annotations:
              summary: "The data folder of a:8081 refuses writes"
              runbook: docs/runbook.md#vitrinewritesrefused

  - interval: 1m
    input_series:
      - series: 'vitrine_events_from_one_address{instance="a:8081"}'
        values: 0x4 1x5 0x9 1x40
    alert_rule_test:
      - {alertname: VitrineEventsFromOneAddress, eval_time: 20m}
      - alertname: VitrineEventsFromOneAddress
        eval_time: 45m
        exp_alerts:
          - exp_labels: {severity: ticket, instance: "a:8081"}
            exp_annotations:
              summary: "All events reach a:8081 from one address: make the proxy send X-Forwarded-For"
              runbook: docs/runbook.md#vitrineeventsfromoneaddress

  - interval: 1m
    input_series:
      - series: 'vitrine_shopify_silent{shop="uk", webhooks="orders"}'
        values: 0x19 1x40
      - series: 'vitrine_shopify_silent{shop="uk", webhooks="stock"}'
        values: 0x60
    alert_rule_test:
      - {alertname: VitrineShopifySilent, eval_time: 20m}
      - alertname: VitrineShopifySilent
        eval_time: 45m
        exp_alerts:
          - exp_labels: {severity: ticket, shop: uk, webhooks: orders}
            exp_annotations:
              summary: "Shopify's webhooks for the orders of uk have stopped"
              runbook: docs/runbook.md#vitrineshopifysilent
