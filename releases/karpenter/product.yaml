# Karpenter: starts and stops nodes on AWS
#
# Sources, in github.com/aws/karpenter-provider-aws under website/content/en: v1.0/upgrading/v1-migration.md,
# docs/upgrading/upgrade-guide.md and docs/upgrading/compatibility.md, and the file from which that page is made.
#
# Rehearsed: 1.0.14 -> 1.14.1 with no NodePool, on a real API server where no container runs. The charts were packed
# from the git tags. The rules for older releases met only stand-in releases.
# Only from the docs: everything else. The addresses of the registry are untested.
#
# Give settings.clusterName, and the controller's IAM role, as values in the cluster file.
#
# Up to 1.0, both charts have the CRDs with a conversion webhook, and the two copies agree only in kube-system.
# In another namespace, delete karpenter/crds from those releases.
namespace: kube-system
stops: ["0.32.x", ">=0.33 <0.38", "1.0.x"]

upstream:
  knownUpTo: "1.14"
  versions: ">=0.32"
  sources:
    - {url: "oci://public.ecr.aws/karpenter/karpenter", into: karpenter}
    - {url: "oci://public.ecr.aws/karpenter/karpenter-crd", into: karpenter-crd}

defaults:
  components:
    - {name: crds, path: karpenter-crd, releaseName: karpenter-crd}
    - {name: controller, path: karpenter, releaseName: karpenter}

defaultsFor:
  - versions: ">=0.33 <1.0"
    checks:
      - name: no-alpha-resources
        expect: >-
          size(list('karpenter.sh/v1alpha5', 'Provisioner', '') + list('karpenter.sh/v1alpha5', 'Machine', '')) == 0
        message: Karpenter 0.33 and later ignore Provisioners and Machines. Move to NodePools on 0.32 first.
  - versions: ">=1.0"
    requires: {kubernetes: ">=1.25"}
    actions:
      - name: pools-ready
        after: controller
        timeout: 15m
        wait:
          until: >-
            list('karpenter.sh/v1', 'NodePool', '').all(p,
              p.?status.?conditions.orValue([]).exists(c, c.type == 'Ready' && c.status == 'True'))
  - versions: "1.0.x"
    # These patches have the conversion webhooks, without which there is no way back.
    upgradeFrom: "~0.33.12 || ~0.34.13 || ~0.35.12 || ~0.36.9 || ~0.37.7 || 1.0.x"
    notes: Expired nodes are now drained by force, and pods lose access to IMDS by default. Read the v1 migration guide.
    checks:
      - name: old-annotations-replaced
        expect: >-
          (list('v1', 'Pod', '') + list('v1', 'Node', '')).map(o, o.metadata.?annotations.orValue({})).all(a,
            'karpenter.sh/do-not-disrupt' in a || !('karpenter.sh/do-not-evict' in a || 'karpenter.sh/do-not-consolidate' in a))
        message: Karpenter 1.0 ignores do-not-evict and do-not-consolidate. Give those pods and nodes karpenter.sh/do-not-disrupt.
    actions:
      - {name: iam-v1, from: "<1.0.0", approval: "Attach the v1 controller policy to Karpenter's IAM role, as the v1 migration guide says."}
  - versions: ">=1.1"
    upgradeFrom: ">=1.0.6" # The first that rewrites stored objects as v1.
    checks:
      - name: kubelet-settings-moved
        expect: >-
          list('karpenter.sh/v1', 'NodePool', '').all(p,
            !('compatibility.karpenter.sh/v1beta1-kubelet-conversion' in p.metadata.?annotations.orValue({})))
        message: A NodePool still has its kubelet settings in an annotation. Move them to its EC2NodeClass, and remove the annotation.
      - name: node-class-named
        expect: >-
          list('karpenter.sh/v1', 'NodePool', '').map(p, p.spec.template.spec.nodeClassRef)
            .all(ref, ref.?group.orValue('') != '' && ref.?kind.orValue('') != '')
        message: Give the nodeClassRef of every NodePool a group and a kind.
    actions:
      - {name: manifests-at-v1, from: "<1.1.0", approval: Change Karpenter's resources from v1beta1 to v1 in every manifest that you deploy.}
      - {name: store-v1, from: "<1.1.0", storageVersion: {select: {name: "*.karpenter.*"}, to: v1}}
  - versions: ">=1.6"
    actions:
      - name: open-reservations
        from: "<1.6.0"
        approval: >-
          If you have open capacity reservations, select them in capacityReservationSelectorTerms of your EC2NodeClasses.
          Otherwise they go unused, and are still billed.
  - versions: ">=1.7"
    actions:
      - {name: iam-instance-profiles, from: "<1.7.0", approval: "Allow iam:ListInstanceProfiles in Karpenter's IAM role."}
  - versions: ">=1.12"
    actions:
      - {name: iam-instance-status, from: "<1.12.0", approval: "Allow ec2:DescribeInstanceStatus in Karpenter's IAM role."}
      - {name: nodes-drift, from: "<1.12.0", approval: "Every node is marked as drifted, and so replaced. Check your NodePools' disruption budgets."}
  - {versions: "1.8.4", withdrawn: It may fail to schedule pods that have topology spread constraints.}
  - {versions: "<1.0", requires: {kubernetes: ">=1.23"}}
  - {versions: ">=1.5", requires: {kubernetes: ">=1.26"}}
  # From hack/docs/compatibilitymatrix_gen/compatibility.yaml.
  - {versions: ">=0.32 <0.34", supports: {kubernetes: "1.23 - 1.28"}}
  - {versions: ">=0.34 <0.37", supports: {kubernetes: "1.23 - 1.29"}}
  - {versions: "0.37.x", supports: {kubernetes: "1.23 - 1.30"}}
  - {versions: ">=1.0.0 <1.0.5", supports: {kubernetes: "1.25 - 1.30"}}
  - {versions: ">=1.0.5 <1.2", supports: {kubernetes: "1.25 - 1.31"}}
  - {versions: ">=1.2 <1.5", supports: {kubernetes: "1.25 - 1.32"}}
  - {versions: "1.5.x", supports: {kubernetes: "1.26 - 1.33"}}
  - {versions: ">=1.6 <1.9", supports: {kubernetes: "1.26 - 1.34"}}
  - {versions: ">=1.9 <1.13", supports: {kubernetes: "1.26 - 1.35"}}
  - {versions: ">=1.13 <1.15", supports: {kubernetes: "1.26 - 1.36"}}
