apiVersion: kubelet.config.k8s.io/v1beta1
kind: KubeletConfiguration
featureGates: {KubeletInUserNamespace: true}
cgroupsPerQOS: false
enforceNodeAllocatable: []
failSwapOn: false
# The disk is the machine's, however full that is.
evictionHard: {nodefs.available: 0%}
imageGCHighThresholdPercent: 100
# Nothing outside the node can reach it.
authentication: {anonymous: {enabled: true}, webhook: {enabled: false}}
authorization: {mode: AlwaysAllow}
clusterDNS: [10.0.0.1]
clusterDomain: cluster.local
volumePluginDir: "@NODE@/plugins"
