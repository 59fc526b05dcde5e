# Crossplane: manages cloud resources from Kubernetes
#
# Sources, in github.com/crossplane/docs under content/v2.3/guides: upgrade-crossplane.md and upgrade-to-crossplane-v2.md.
# They ask for nothing more in 2.1 to 2.3, whose source drops no flag, chart value or version of a CRD.
# The release notes on GitHub were not read.
#
# Rehearsed: 1.20.11 -> 2.0.8 -> 2.1.8 -> 2.2.4 -> 2.3.4, after helm install and hopwise import, on a real API server
# where no container runs. The charts were packed from the git tags. The checks met only stand-in resources.
# Only from the docs: everything else. The address of the chart repository is untested.
namespace: crossplane-system
everyMinor: true
latestPatchFirst: true

upstream:
  knownUpTo: "2.3"
  versions: ">=1.17"
  sources:
    - {url: https://charts.crossplane.io/stable, chart: crossplane}

# There is no supports: its makers ask for a Kubernetes that is still maintained, and name no versions.
# The chart has no CRDs. Crossplane installs them when it starts, so Hopwise cannot check them beforehand.
defaults:
  components:
    - {name: core}
  checks:
    - name: providers-healthy
      expect: >-
        list('pkg.crossplane.io/v1', 'Provider', '').all(p,
          p.?status.?conditions.orValue([]).exists(c, c.type == 'Healthy' && c.status == 'True'))
      message: A Provider is not Healthy. Fix or delete it first, so that a fault of the upgrade can be told apart.
  actions:
    - name: providers-healthy-again
      after: core
      timeout: 15m
      wait:
        until: >-
          list('pkg.crossplane.io/v1', 'Provider', '').all(p,
            p.?status.?conditions.orValue([]).exists(c, c.type == 'Healthy' && c.status == 'True'))

defaultsFor:
  - versions: "2.0.x"
    upgradeFrom: ">=1.20"
    notes: >-
      2.0 also removes external secret stores, and the connection details of composite resources. The checks do not
      look for those. The command crossplane beta upgrade check, of the 1.20 CLI, does.
    checks:
      - name: no-controller-config
        expect: size(list('pkg.crossplane.io/v1alpha1', 'ControllerConfig', '')) == 0
        message: Crossplane 2 has no ControllerConfig. Convert each with crossplane beta convert deployment-runtime, and delete it.
      - name: pipeline-compositions
        expect: >-
          list('apiextensions.crossplane.io/v1', 'Composition', '').all(c, c.?spec.?mode.orValue('Resources') != 'Resources')
        message: A Composition has the mode Resources. Convert it with crossplane beta convert pipeline-composition.
      - name: packages-name-a-registry
        expect: >-
          (list('pkg.crossplane.io/v1', 'Provider', '') + list('pkg.crossplane.io/v1', 'Configuration', '') +
            list('pkg.crossplane.io/v1', 'Function', '')).all(p, p.spec['package'].matches('^[^/]*[.:][^/]*/'))
        message: Crossplane 2 has no default registry. Start every spec.package with its registry's host name.
