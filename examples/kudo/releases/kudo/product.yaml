namespace: kudo-system
defaults:
  requires: {hopwise: ">=0.1"}
  checks:
    - name: cert-manager
      expect: get('apiextensions.k8s.io/v1', 'CustomResourceDefinition', '', 'certificates.cert-manager.io') != null
      message: Install cert-manager, which gives the webhook its certificate.
    - name: no-plan-running
      expect: list('kudo.dev/v1beta1', 'Instance', '').all(i, i.spec.?planExecution.?planName.orValue('') == '')
      message: Wait until every Instance has finished its plan.
  components:
    - {name: crds, path: crds}
    - {name: manager, path: ../common/manager.yaml.tmpl}
    - {name: webhook, path: ../common/webhook.yaml.tmpl}
  # These come before each release's migrations. The manager and webhook components undo them.
  actions:
    - name: stop-manager
      patch:
        select: {apiVersion: apps/v1, kind: StatefulSet, name: kudo-controller-manager}
        merge: {spec: {replicas: 0}}
    # With the manager stopped, its webhook would refuse every write to an Instance.
    - name: remove-webhook
      delete:
        select: {kind: MutatingWebhookConfiguration, name: kudo-manager-instance-admission-webhook-config}
  rules:
    - select: {kind: MutatingWebhookConfiguration}
      healthy: object.webhooks.all(w, has(w.clientConfig.caBundle))
