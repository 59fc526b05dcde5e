# What peering with three clusters leaves behind, at Liqo 1.0.0.
apiVersion: v1
kind: Namespace
metadata: {name: liqo-tenant-milan}
---
apiVersion: offloading.liqo.io/v1beta1
kind: VirtualNode
metadata: {name: milan, namespace: liqo-tenant-milan}
spec:
  clusterID: milan
  createNode: true
  template:
    metadata: {name: vk-milan, namespace: liqo-tenant-milan}
    spec:
      selector:
        matchLabels: {liqo.io/virtual-node: milan}
      template:
        metadata:
          labels: {liqo.io/virtual-node: milan}
        spec:
          containers:
            - name: virtual-kubelet
              image: ghcr.io/liqotech/virtual-kubelet:v1.0.0
              args: [--nodename=milan, --foreign-cluster-id=milan]
---
apiVersion: v1
kind: Namespace
metadata: {name: liqo-tenant-paris}
---
apiVersion: offloading.liqo.io/v1beta1
kind: VirtualNode
metadata: {name: paris, namespace: liqo-tenant-paris}
spec:
  clusterID: paris
  createNode: true
  template:
    metadata: {name: vk-paris, namespace: liqo-tenant-paris}
    spec:
      selector:
        matchLabels: {liqo.io/virtual-node: paris}
      template:
        metadata:
          labels: {liqo.io/virtual-node: paris}
        spec:
          containers:
            - name: virtual-kubelet
              image: ghcr.io/liqotech/virtual-kubelet:v1.0.0
              args: [--nodename=paris, --foreign-cluster-id=paris]
---
apiVersion: v1
kind: Namespace
metadata: {name: liqo-tenant-turin}
---
apiVersion: offloading.liqo.io/v1beta1
kind: VirtualNode
metadata: {name: turin, namespace: liqo-tenant-turin}
spec:
  clusterID: turin
  createNode: true
  template:
    metadata: {name: vk-turin, namespace: liqo-tenant-turin}
    spec:
      selector:
        matchLabels: {liqo.io/virtual-node: turin}
      template:
        metadata:
          labels: {liqo.io/virtual-node: turin}
        spec:
          containers:
            - name: virtual-kubelet
              image: ghcr.io/liqotech/virtual-kubelet:v1.0.0
              args: [--nodename=turin, --foreign-cluster-id=turin]
