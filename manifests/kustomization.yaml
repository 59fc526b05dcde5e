# The agent, for those who install with kustomize. Set the image and the variables below, here
# or in an overlay. docs/install.md says how to create the Secret.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
  - namespace.yaml
  - rbac.yaml
  - agent.yaml
# For fewer rights:
# components: [narrow]
images:
  - name: hopwise
    newName: registry.example.com/hopwise
patches:
  - patch: |
      apiVersion: apps/v1
      kind: Deployment
      metadata: {name: hopwise, namespace: hopwise-system}
      spec:
        template:
          spec:
            containers:
              - name: agent
                env:
                  - {name: REPO, value: "ssh://git@git.example.com/fleet.git"}
                  - {name: CLUSTER, value: prod}
  # Remove this for a public repository. Other flags of the agent are added in the same way.
  - target: {kind: Deployment, name: hopwise}
    patch: |
      - {op: add, path: /spec/template/spec/containers/0/args/-, value: --git-secret=hopwise-git}
