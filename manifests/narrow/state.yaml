apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: hopwise
  namespace: hopwise-system
rules:
  - apiGroups: [hopwise.dev]
    resources: [installations, installations/status]
    verbs: [get, list, watch, create, update, patch, delete]
  # The records, and the agent's own credentials.
  - apiGroups: [""]
    resources: [secrets]
    verbs: [get, list, watch, create, update, patch, delete, deletecollection]
  - apiGroups: [coordination.k8s.io]
    resources: [leases]
    verbs: [get, create, update]
  # A standby passes a push on to the leader through this one.
  - apiGroups: [coordination.k8s.io]
    resources: [leases]
    resourceNames: [hopwise-webhook]
    verbs: [list, watch, patch]
  - apiGroups: ["", events.k8s.io]
    resources: [events]
    verbs: [create, patch]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: hopwise
  namespace: hopwise-system
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: Role
  name: hopwise
subjects:
  - kind: ServiceAccount
    name: hopwise
    namespace: hopwise-system
