// Package sandbox runs a real Kubernetes control plane on loopback, without
// Docker: etcd, the API server, the controller manager and the scheduler, with
// kwok playing three nodes, node-1 to node-3. `make tools` gets the programs.
//
// No container runs, and pods have no address, so no Service has endpoints.
// A pod is ready at once; one that does not always restart, as a Job's,
// succeeds at once; a deleted one goes at once. Words in the name of any of its
// images change that:
//
//	never-starts  it stays Pending, with its containers in ImagePullBackOff
//	fails         it is Failed with exit code 1; if it always restarts, as a
//	              Deployment's, it stays in CrashLoopBackOff
//	runs-5s       it runs for 5 s before it is ready, succeeds or fails
//	runs-forever  a Job's pod keeps running
//
// The log of every container is the one line "log of CONTAINER in NAMESPACE/POD".
package sandbox
