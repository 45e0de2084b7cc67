apiVersion: v2
name: skilltail
description: The centre of a skilltail fleet, which takes collectors' events into ClickHouse and serves the charts
type: application
version: 0.1.0
appVersion: 0.1.0
kubeVersion: ">=1.27.0-0"
