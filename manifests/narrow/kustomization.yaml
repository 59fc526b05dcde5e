# With this component the agent writes only its own state. Each entry of the cluster file needs
# "serviceAccount: NAMESPACE/hopwise-deployer", and is written with that account's rights alone.
apiVersion: kustomize.config.k8s.io/v1alpha1
kind: Component
resources:
  - state.yaml
patches:
  - path: cluster.yaml
