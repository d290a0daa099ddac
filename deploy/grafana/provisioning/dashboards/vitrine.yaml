apiVersion: 1
providers:
  - name: Vitrine
    type: file
    options:
      path: /etc/grafana/dashboards
