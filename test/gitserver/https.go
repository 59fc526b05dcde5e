package gitserver

import (
	"crypto/tls"

	"k8s.io/client-go/util/cert"
)

// ProxiedHost is a second name of the HTTPS server. It resolves nowhere, so only a test's own proxy leads there.
const ProxiedHost = "git.invalid"

// HTTPS serves the repository with a certificate from a new authority, which it returns in PEM form.
func (r *Repo) HTTPS() (url string, authority []byte) {
	r.t.Helper()
	chain, key, err := cert.GenerateSelfSignedCertKey("127.0.0.1", nil, []string{ProxiedHost})
	r.must(err)
	pair, err := tls.X509KeyPair(chain, key)
	r.must(err)
	server := r.newServer()
	server.TLS = &tls.Config{Certificates: []tls.Certificate{pair}}
	server.EnableHTTP2 = true
	server.StartTLS()
	return server.URL + "/repo.git", chain
}

func (r *Repo) must(err error) {
	r.t.Helper()
	if err != nil {
		r.t.Fatal(err)
	}
}
