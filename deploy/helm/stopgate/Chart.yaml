apiVersion: v2
name: stopgate
description: Stateless replicas of the stopgate team server, on an external Postgres
type: application
version: 0.1.0
# The preStop sleep action is on by default from 1.30.
kubeVersion: ">= 1.30.0-0"
