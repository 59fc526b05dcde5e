# Cilium: networking and network policy with eBPF
#
# Sources, in github.com/cilium/cilium under Documentation: operations/upgrade.rst, with the upgrade notes of 1.17,
# 1.19 and 1.20, and network/kubernetes/compatibility.rst. The notes of 1.18 were not read, so read them yourself.
# preflight.yaml.tmpl does what the chart's templates/cilium-preflight does.
#
# Rehearsed: the real charts 1.17.4 -> 1.17.18 -> 1.18.12 -> 1.19.6 -> 1.20.0, and back to 1.19.6, from helm install and
# hopwise import, on a real API server where no container runs.
# Only from the docs: what the agents and the preflight's command do. The address of the chart repository is untested.
#
# Set upgradeCompatibility in your values to the minor version that you first installed, as its makers advise.
namespace: kube-system
everyMinor: true
latestPatchFirst: true

upstream:
  knownUpTo: "1.20"
  versions: ">=1.16"
  sources:
    - {url: https://helm.cilium.io, chart: cilium}

defaults:
  notes: Connections through an L7 policy, Ingress or Gateway API are cut, and must reconnect.
  components:
    - {name: cilium, timeout: 1h}
  checks:
    # With a pinned image, the chart would pass a minor version that the agents never ran.
    - name: image-follows-chart
      expect: >-
        [values.?image.?tag.orValue(''), values.?image.?override.orValue('')].all(image,
          image == '' || string(image).contains('v' + version.substring(0, version.lastIndexOf('.') + 1)))
      message: image.tag or image.override pins another minor version. Remove it, or set it for each one in valuesFor.
  actions:
    - {name: preflight, timeout: 15m, job: ../preflight.yaml.tmpl}
    - name: image-pulled
      timeout: 30m
      wait:
        until: >-
          [get('apps/v1', 'DaemonSet', '{{ .Namespace }}', 'cilium-pull-image')].all(d, d != null &&
            d.status.observedGeneration == d.metadata.generation &&
            d.status.?updatedNumberScheduled.orValue(0) == d.status.desiredNumberScheduled &&
            d.status.numberReady == d.status.desiredNumberScheduled)
    # With the update strategy OnDelete, the DaemonSet is healthy while its pods are still the old ones.
    - name: agents-updated
      after: cilium
      timeout: 1h
      wait:
        until: >-
          [get('apps/v1', 'DaemonSet', '{{ .Namespace }}', 'cilium')].all(d, d == null ||
            d.status.?updatedNumberScheduled.orValue(0) == d.status.desiredNumberScheduled)

defaultsFor:
  - versions: ">=1.19"
    checks:
      - name: no-bgp-v1
        expect: list('cilium.io/v2alpha1', 'CiliumBGPPeeringPolicy', '').size() == 0
        message: Cilium 1.19 has no CiliumBGPPeeringPolicy. Move to CiliumBGPClusterConfig, and delete the old policies.
      - name: no-requires
        expect: >-
          (list('cilium.io/v2', 'CiliumNetworkPolicy', '') + list('cilium.io/v2', 'CiliumClusterwideNetworkPolicy', ''))
            .all(p, (p.?specs.orValue([]) + [p.?spec.orValue({})]).all(s,
              (s.?ingress.orValue([]) + s.?ingressDeny.orValue([]) + s.?egress.orValue([]) + s.?egressDeny.orValue([]))
                .all(r, size(r.?fromRequires.orValue([])) == 0 && size(r.?toRequires.orValue([])) == 0)))
        message: Cilium 1.19 has no fromRequires and no toRequires. Rewrite the policies that use them.
  - versions: "1.19.x"
    notes: >-
      A DNS pattern that starts with **. now matches subdomains at any depth. Connections through an L7 policy,
      Ingress or Gateway API are cut, and must reconnect.
    checks:
      - name: mesh-policy-chosen
        expect: >-
          from.startsWith('1.19.') || values.?clustermesh.?policyDefaultLocalCluster.hasValue() ||
          !(values.?clustermesh.?useAPIServer.orValue(false) || values.?clustermesh.?config.?enabled.orValue(false))
        message: >-
          In a Cluster Mesh, a policy of 1.19 selects only its own cluster by default. Name the clusters in your
          policies and set clustermesh.policyDefaultLocalCluster to true, or set it to false.
  - versions: ">=1.20"
    checks:
      - name: no-kafka-rules
        expect: >-
          (list('cilium.io/v2', 'CiliumNetworkPolicy', '') + list('cilium.io/v2', 'CiliumClusterwideNetworkPolicy', ''))
            .all(p, (p.?specs.orValue([]) + [p.?spec.orValue({})]).all(s,
              (s.?ingress.orValue([]) + s.?egress.orValue([])).all(r, r.?toPorts.orValue([]).all(port,
                !['kafka', 'l7', 'l7proto'].exists(field, field in port.?rules.orValue({}))))))
        message: Cilium 1.20 has no kafka, l7 or l7proto rules. Remove them from your policies.
      - name: gateway-api-version
        expect: >-
          !values.?gatewayAPI.?enabled.orValue(false) ||
          [get('apiextensions.k8s.io/v1', 'CustomResourceDefinition', '', 'gateways.gateway.networking.k8s.io')]
            .all(crd, crd != null && !crd.metadata.annotations['gateway.networking.k8s.io/bundle-version']
              .matches('^v(0[.]|1[.][0-5][.]|1[.]6[.]0)'))
        message: >-
          Cilium 1.20 needs Gateway API 1.6.1 or later. If you have TLSRoutes, back them up and install the
          experimental channel, because the standard one cannot read them.
  # Cilium tests the way back by one minor version. Stop using what is new in a version before you leave it.
  - {versions: "1.16.x", downgradeTo: ">=1.15"}
  - {versions: "1.17.x", downgradeTo: ">=1.16"}
  - {versions: "1.18.x", downgradeTo: ">=1.17"}
  - {versions: "1.19.x", downgradeTo: ">=1.18"}
  - {versions: "1.20.x", downgradeTo: ">=1.19"}
  # From compatibility.rst at 1.18.14 and 1.19.3. That of the other minor versions was not read.
  - {versions: "1.18.x", supports: {kubernetes: "1.30 - 1.33"}}
  - {versions: "1.19.x", supports: {kubernetes: "1.32 - 1.35"}}
