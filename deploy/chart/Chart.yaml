apiVersion: v2
name: roomtide
description: Rooms for real-time games, whose matches outlive deploys and crashes
type: application
version: 0.1.0
appVersion: 0.1.0
# For the preStop sleep, which needs no shell in the image.
kubeVersion: ">=1.30.0-0"
