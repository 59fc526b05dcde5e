package bench

// The jobs that are measured at two sizes, one ten times the other. Each has its size as its setting.
const (
	LintClusters   = "`lint` of clusters with values of their own"
	LintReleases   = "`lint` of releases with a Job each"
	LintProducts   = "`lint` of products chained by `requires`"
	LintSecrets    = "`lint` of Secrets"
	ReviewClusters = "review of clusters with values of their own"
	ReviewReleases = "review of releases with a Job each"
	ReviewProducts = "review of products chained by `requires`"
	ReviewSecrets  = "review of Secrets"
)

// ReviewIstio is a bump by one minor version.
const ReviewIstio = "review of Istio for 200 clusters, each with its own name in its values"

// The sizes at which every command is measured.
const (
	SmallFleet = "20 products, 100 clusters"
	LargeFleet = "200 products, 1,000 clusters"
)

// LongPath is an apply through many hops of a chart.
const LongPath = "`apply` through hops of a chart"
