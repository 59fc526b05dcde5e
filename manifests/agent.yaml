# Generated from releases/hopwise by: go generate ./pkg/internal/tools/bootstrap
apiVersion: apps/v1
kind: Deployment
metadata:
  name: hopwise
  namespace: "hopwise-system"
  labels:
    app.kubernetes.io/name: hopwise
spec:
  # One holds the lease and writes. The other takes over, in mid-hop if need be.
  replicas: 2
  # No old pod stops until a new one is ready, which takes reaching the API server and git.
  # So after a bad image or setting, the old agent is still there to apply the fix.
  strategy:
    type: RollingUpdate
    rollingUpdate: {maxUnavailable: 0, maxSurge: 1}
  selector:
    matchLabels:
      app.kubernetes.io/name: hopwise
  template:
    metadata:
      labels:
        app.kubernetes.io/name: hopwise
    spec:
      serviceAccountName: hopwise
      nodeSelector:
        kubernetes.io/os: linux
      topologySpreadConstraints:
        - topologyKey: kubernetes.io/hostname
          maxSkew: 1
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels:
              app.kubernetes.io/name: hopwise
      securityContext:
        runAsNonRoot: true
        seccompProfile: {type: RuntimeDefault}
      containers:
        - name: agent
          image: "hopwise:0.3.0"
          args:
            - agent
            - --repo=$(REPO)
            - --ref=$(REF)
            - --path=$(REPO_PATH)
            - --cluster=$(CLUSTER)
            - --state-namespace=$(NAMESPACE)
            - --listen=:8080
          # Settings are variables, so that a patch can change one by its name.
          env:
            - {name: REPO, value: ""}
            - {name: REF, value: ""}
            - {name: REPO_PATH, value: ""}
            - {name: CLUSTER, value: ""}
            - name: NAMESPACE
              valueFrom:
                fieldRef: {fieldPath: metadata.namespace}
            - name: GOMEMLIMIT
              valueFrom:
                resourceFieldRef: {resource: limits.memory}
          ports:
            - {name: http, containerPort: 8080}
          livenessProbe:
            httpGet: {path: /healthz, port: http}
            timeoutSeconds: 5
            failureThreshold: 6
          readinessProbe:
            httpGet: {path: /readyz, port: http}
            timeoutSeconds: 5
            periodSeconds: 5
          # No CPU limit: a throttled agent can lose its lease.
          resources:
            requests: {cpu: 100m, memory: 128Mi}
            limits: {memory: 1Gi}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities:
              drop: [ALL]
          terminationMessagePolicy: FallbackToLogsOnError
          volumeMounts:
            - {name: tmp, mountPath: /tmp}
      volumes:
        # For the commits that it fetches.
        - name: tmp
          emptyDir: {}
---
apiVersion: v1
kind: Service
metadata:
  name: hopwise
  namespace: "hopwise-system"
  labels:
    app.kubernetes.io/name: hopwise
spec:
  selector:
    app.kubernetes.io/name: hopwise
  ports:
    - {name: http, port: 8080, targetPort: http}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: hopwise
  namespace: "hopwise-system"
spec:
  maxUnavailable: 1
  # An agent that cannot reach git must not hold up a node's drain.
  unhealthyPodEvictionPolicy: AlwaysAllow
  selector:
    matchLabels:
      app.kubernetes.io/name: hopwise
