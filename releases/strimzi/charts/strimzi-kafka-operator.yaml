# For the chart strimzi-kafka-operator, which needs no patch for its namespace. Hopwise upgrades the CRDs in its crds
# folder, which Helm does not. Leave defaultImageTag out of your values, or the images stay as they are.
# Rehearsed with this chart: 0.51.0 -> 1.2.0, after helm install and hopwise import, on a real API server where no
# container runs. The charts were packed from the git tags, so the address is untested.
namespace: null

upstream:
  sources:
    - {url: "oci://quay.io/strimzi-helm/strimzi-kafka-operator"}
