apiVersion: 1
providers:
  - name: Roomtide
    type: file
    options: {path: /etc/roomtide/dashboards}
