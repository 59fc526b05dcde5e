package api

// Decryption says where the keys for SOPS files are.
type Decryption struct {
	// Secret is in the state namespace. Its keys that end in .agekey hold age identities, and those in .asc OpenPGP private keys.
	Secret string `json:"secret"`
	// KeyService says that the cluster's agent has SOPS's key service, so that lint accepts files for a cloud KMS or Vault.
	KeyService bool `json:"keyService,omitempty"`
}

// Prometheus is a server with Prometheus' query API, such as Thanos or Mimir.
type Prometheus struct {
	// URL is what stands before /api/v1/query, with any path.
	URL string `json:"url"`
	// Secret is in the state namespace, with any of token, username and password, and ca.crt.
	Secret string `json:"secret,omitempty"`
	// Tenant is sent in the headers of Mimir and Thanos: X-Scope-OrgID and THANOS-TENANT.
	Tenant string `json:"tenant,omitempty"`
}

// Reports says where a cluster's status is pushed to.
type Reports struct {
	// Repo is the URL of a git repository other than the fleet's own. The branch is status/CLUSTER.
	Repo string `json:"repo"`
	// Secret is in the state namespace, with the keys of the agent's git Secret.
	Secret string `json:"secret,omitempty"`
	// PublicKey is the key that signs this cluster's reports, as hopwise trust writes it. Promotion counts no other report.
	PublicKey string `json:"publicKey,omitempty"`
	// Every is the longest time between two reports of an agent. A report is stale after four times that. Default: 15m.
	Every Duration `json:"every,omitempty"`
}

// Notification is one receiver of events.
type Notification struct {
	// Type is slack, msteams or generic.
	Type string `json:"type"`
	// Secret is in the state namespace. It has address and, for generic, may have a token to sign with.
	Secret string `json:"secret"`
	// Events lists any of approval, started, finished, failed, blocked, degraded and recovered. Default: all but started.
	Events []string `json:"events,omitempty"`
}

// Promotion says when a file's entries follow those of an earlier stream.
type Promotion struct {
	// From is the earlier stream or cluster file, relative to this one.
	From string `json:"from"`
	// Soak is how long each cluster that extends From must have been Ready at a release.
	Soak Duration `json:"soak,omitempty"`
	// MaxSilent is how many of those clusters may have no fresh report that their key has signed.
	MaxSilent int `json:"maxSilent,omitempty"`
	// Carry moves an entry's values, patches, images and components with its version, and adds new products.
	Carry bool `json:"carry,omitempty"`
	// Keep lists the paths of an entry that belong to this file, such as values.replicas. They are neither compared nor moved.
	Keep []string `json:"keep,omitempty"`
}
