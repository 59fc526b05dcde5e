package gitserver

import (
	"crypto/rand"
	"crypto/rsa"
	"crypto/x509"
	"encoding/pem"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"time"

	"github.com/golang-jwt/jwt/v5"
)

// GitHubApp hands out tokens as GitHub's API does.
type GitHubApp struct {
	// Secret has the keys of a git Secret that logs in as the app.
	Secret map[string]string
	// Issued counts the tokens. While Down is set, the API refuses to issue one.
	Issued atomic.Int64
	Down   atomic.Bool
}

// ServeGitHubApp starts the API on loopback, and makes the repository want its newest token.
func (r *Repo) ServeGitHubApp() *GitHubApp {
	key, err := rsa.GenerateKey(rand.Reader, 2048)
	if err != nil {
		r.t.Fatal(err)
	}
	g := &GitHubApp{}
	r.Require("no token yet")
	api := http.NewServeMux()
	api.HandleFunc("POST /api/v3/app/installations/7/access_tokens", func(w http.ResponseWriter, request *http.Request) {
		_, err := jwt.Parse(strings.TrimPrefix(request.Header.Get("Authorization"), "Bearer "), func(*jwt.Token) (any, error) { return &key.PublicKey, nil },
			jwt.WithIssuer("42"), jwt.WithExpirationRequired(), jwt.WithIssuedAt(), jwt.WithValidMethods([]string{"RS256"}))
		if err != nil || g.Down.Load() {
			w.WriteHeader(http.StatusUnauthorized)
			return
		}
		token := fmt.Sprint("ghs_hunter2_", g.Issued.Add(1))
		r.Require(token)
		w.WriteHeader(http.StatusCreated)
		fmt.Fprintf(w, `{"token": %q, "expires_at": %q}`, token, time.Now().Add(time.Hour).Format(time.RFC3339Nano))
	})
	server := httptest.NewServer(api)
	r.t.Cleanup(server.Close)
	g.Secret = map[string]string{
		"githubAppID": "42\n", "githubAppInstallationID": "7\n", "githubAppBaseURL": server.URL + "/api/v3/",
		"githubAppPrivateKey": string(pem.EncodeToMemory(&pem.Block{Type: "RSA PRIVATE KEY", Bytes: x509.MarshalPKCS1PrivateKey(key)})),
	}
	return g
}
