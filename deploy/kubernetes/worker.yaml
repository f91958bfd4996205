apiVersion: apps/v1
kind: Deployment
metadata:
  name: kugiri-worker
spec:
  replicas: 2 # up to one a partition of the input topic
  selector:
    matchLabels: &labels
      app.kubernetes.io/name: kugiri
      app.kubernetes.io/component: worker
  template:
    metadata:
      labels: *labels
      annotations:
        prometheus.io/scrape: "true"
        prometheus.io/port: "6066"
    spec:
      terminationGracePeriodSeconds: 30 # a worker flushes and exits within 20 s
      automountServiceAccountToken: false
      enableServiceLinks: false # or a Service named kugiri-… would set KUGIRI_… variables
      securityContext:
        runAsNonRoot: true
        runAsUser: 10001
        runAsGroup: 10001
        seccompProfile: {type: RuntimeDefault}
      containers:
        - name: worker
          image: kugiri:0.2.0 # build deploy/Dockerfile, push it and name it here
          args: [run]
          envFrom:
            - configMapRef: {name: kugiri}
          env:
            - name: KUGIRI_REDIS
              valueFrom:
                secretKeyRef: {name: kugiri, key: redis-url}
            - name: KUGIRI_KAFKA_PASSWORD
              valueFrom:
                secretKeyRef: {name: kugiri, key: kafka-password, optional: true}
          ports:
            - {name: http, containerPort: 6066}
          startupProbe:
            httpGet: {path: /healthz, port: http}
            periodSeconds: 2
            failureThreshold: 60
          livenessProbe:
            httpGet: {path: /healthz, port: http}
            timeoutSeconds: 5
          readinessProbe:
            httpGet: {path: /readyz, port: http}
            timeoutSeconds: 5
          resources:
            requests: {cpu: 500m, memory: 512Mi}
            limits: {cpu: "2", memory: 1Gi}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
          volumeMounts:
            - {name: tmp, mountPath: /tmp}
      volumes:
        - name: tmp
          emptyDir: {sizeLimit: 64Mi}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: kugiri-worker
spec:
  maxUnavailable: 1
  unhealthyPodEvictionPolicy: AlwaysAllow # workers that wait for Kafka or Redis must not block a node's drain
  selector:
    matchLabels:
      app.kubernetes.io/name: kugiri
      app.kubernetes.io/component: worker
