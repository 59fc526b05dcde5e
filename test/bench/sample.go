// Package bench measures Hopwise beside its peers. Only make bench runs it: docs/performance.md has the method.
package bench

// Sample is one measurement. A run writes each as a line of JSON, from which cmd/internal/figures makes the tables.
type Sample struct {
	// Job is what was done, Setting the link or the size, and Tool who did it.
	Job     string `json:"job"`
	Setting string `json:"setting,omitempty"`
	Tool    string `json:"tool"`

	Seconds float64 `json:"seconds,omitempty"`
	// Processor is the processor time of the command's own process, in seconds.
	Processor float64 `json:"processor,omitempty"`
	// Bytes is the peak of resident memory or, for an agent at rest, what it holds then.
	Bytes    float64 `json:"bytes,omitempty"`
	Requests float64 `json:"requests,omitempty"`
	// Writes leaves out those of the lease.
	Writes float64 `json:"writes,omitempty"`
}

// The tools.
const (
	Hopwise   = "Hopwise"
	Flux      = "Flux's ssa"
	Kubectl   = "kubectl"
	CLIUtils  = "cli-utils"
	Helm      = "Helm"
	Floor     = "Floor"
	Kustomize = "kustomize"
)

// The links.
const (
	Loopback = "loopback"
	Distant  = "20 ms"
)

// The jobs that Hopwise's peers do too.
const (
	Install    = "install"
	Change     = "10% change"
	NoChange   = "no change"
	Prometheus = "kube-prometheus"
	Rook       = "Rook"
)

// The jobs of one command, with no cluster.
const (
	Render  = "`render` of kube-prometheus 0.14.0"
	Plan    = "`plan` over 2,000 releases, with 99 hops"
	Version = "`version`"

	KubernetesPlan = "`plan --kubernetes` for 30 products of 60 releases, over 4 minors"
	Update         = "`update --bump` across 12 minors of 5 patches, each as large as Rook"
)

// The jobs of an agent.
const (
	Rest    = "agent at rest"
	Peak    = "agent at its peak"
	Crowded = "agent at rest, among 20,000 objects of others"
	Bump    = "webhook to first write, with 100 products"
)

// The sizes at which Hopwise is measured alone.
const (
	Small = "1,000 objects"
	Large = "10,000 objects"
	// Largest is the limit of a release.
	Largest = "50,000 objects"
)
