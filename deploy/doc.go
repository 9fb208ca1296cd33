// Package deploy holds the image, the Helm chart, the Compose file, the dashboards
// and the alerts. Its Go files only test them. See docs/kubernetes.md.
package deploy
