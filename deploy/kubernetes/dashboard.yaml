apiVersion: apps/v1
kind: Deployment
metadata:
  name: kugiri-dashboard
spec:
  replicas: 1
  strategy: {type: Recreate} # the history's volume is for one pod at a time
  selector:
    matchLabels: &labels
      app.kubernetes.io/name: kugiri
      app.kubernetes.io/component: dashboard
  template:
    metadata:
      labels: *labels
    spec:
      terminationGracePeriodSeconds: 30
      automountServiceAccountToken: false
      enableServiceLinks: false # or a Service named kugiri-… would set KUGIRI_… variables
      securityContext:
        runAsNonRoot: true
        runAsUser: 10001
        runAsGroup: 10001
        fsGroup: 10001 # so that it may write to that volume
        seccompProfile: {type: RuntimeDefault}
      containers:
        - name: dashboard
          image: kugiri:0.2.0 # build deploy/Dockerfile, push it and name it here
          args: [dashboard]
          envFrom:
            - configMapRef: {name: kugiri}
          env:
            - {name: KUGIRI_HISTORY, value: /var/lib/kugiri-history/history.sqlite3}
            - name: KUGIRI_REDIS
              valueFrom:
                secretKeyRef: {name: kugiri, key: redis-url}
            - name: KUGIRI_KAFKA_PASSWORD
              valueFrom:
                secretKeyRef: {name: kugiri, key: kafka-password, optional: true}
            - name: KUGIRI_TOKEN
              valueFrom:
                secretKeyRef: {name: kugiri, key: dashboard-token}
          ports:
            - {name: http, containerPort: 6067}
          startupProbe:
            httpGet: {path: /healthz, port: http}
            periodSeconds: 2
            failureThreshold: 60
          livenessProbe:
            httpGet: {path: /healthz, port: http}
            timeoutSeconds: 5
          readinessProbe:
            httpGet: {path: /healthz, port: http}
            timeoutSeconds: 5
          resources:
            requests: {cpu: 100m, memory: 512Mi}
            limits: {cpu: "2", memory: 1Gi}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
          volumeMounts:
            - {name: tmp, mountPath: /tmp}
            - {name: history, mountPath: /var/lib/kugiri-history}
      volumes:
        - name: tmp
          emptyDir: {sizeLimit: 64Mi}
        - name: history
          persistentVolumeClaim: {claimName: kugiri-history}
---
apiVersion: v1
kind: PersistentVolumeClaim
metadata:
  name: kugiri-history
spec:
  accessModes: [ReadWriteOnce]
  resources:
    requests: {storage: 10Gi} # docs/history.md gives the size of a history
---
apiVersion: v1
kind: Service
metadata:
  name: kugiri-dashboard
spec:
  selector:
    app.kubernetes.io/name: kugiri
    app.kubernetes.io/component: dashboard
  ports:
    - {name: http, port: 6067, targetPort: http}
