package source

import (
	"crypto/rand"
	"crypto/rsa"
	"crypto/x509"
	"encoding/pem"
	"fmt"
	"maps"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/golang-jwt/jwt/v5"

	"hopwise.dev/hopwise/test/gitserver"
)

// github hands out tokens as GitHub's API does, and makes a git server want the newest.
type github struct {
	secret content
	issued atomic.Int64
	down   atomic.Bool
}

func serveGitHub(t *testing.T, repo *gitserver.Repo) *github {
	key, err := rsa.GenerateKey(rand.Reader, 2048)
	check(t, err)
	g := &github{}
	repo.Require("no token yet")
	api := http.NewServeMux()
	api.HandleFunc("POST /api/v3/app/installations/7/access_tokens", func(w http.ResponseWriter, r *http.Request) {
		_, err := jwt.Parse(strings.TrimPrefix(r.Header.Get("Authorization"), "Bearer "), func(*jwt.Token) (any, error) { return &key.PublicKey, nil },
			jwt.WithIssuer("42"), jwt.WithExpirationRequired(), jwt.WithIssuedAt(), jwt.WithValidMethods([]string{"RS256"}))
		if err != nil || g.down.Load() {
			w.WriteHeader(http.StatusUnauthorized)
			return
		}
		token := fmt.Sprint("ghs_hunter2_", g.issued.Add(1))
		repo.Require(token)
		w.WriteHeader(http.StatusCreated)
		fmt.Fprintf(w, `{"token": %q, "expires_at": %q}`, token, time.Now().Add(time.Hour).Format(time.RFC3339Nano))
	})
	server := httptest.NewServer(api)
	t.Cleanup(server.Close)
	g.secret = content{
		"githubAppID": "42\n", "githubAppInstallationID": "7\n", "githubAppBaseURL": server.URL + "/api/v3/",
		"githubAppPrivateKey": string(pem.EncodeToMemory(&pem.Block{Type: "RSA PRIVATE KEY", Bytes: x509.MarshalPKCS1PrivateKey(key)})),
	}
	return g
}

func TestAGitHubAppRenewsItsToken(t *testing.T) {
	repo := gitserver.New(t)
	repo.Commit(content{"v": "1"})
	g := serveGitHub(t, repo)
	// The Secret is read again for each pull.
	source := open(t, Options{Repo: repo.URL, Credentials: func() Credentials { return using(t, g.secret)() }})
	wantTokens := func(want int64) {
		t.Helper()
		repo.Commit(content{"v": time.Now().String()})
		pull(t, source)
		if got := g.issued.Load(); got != want {
			t.Fatalf("%d tokens were issued, want %d", got, want)
		}
	}
	wantTokens(1)
	wantTokens(1)

	app := source.history.(*remote).http.app
	app.renewAt = time.Now()
	g.down.Store(true)
	wantTokens(1) // The token has not ended yet.
	g.down.Store(false)
	wantTokens(2)
	if left := time.Until(app.renewAt); left > 31*time.Minute || left < 20*time.Minute {
		t.Errorf("a token of an hour is renewed in %s", left)
	}

	repo.Require("revoked")
	_, err := source.Pull(t.Context())
	wantError(t, err, "refused access")
	wantTokens(3)
}

func TestReportsUseAGitHubApp(t *testing.T) {
	repo := gitserver.ForReports(t)
	g := serveGitHub(t, repo)
	check(t, replace(t, openBranches(t, repo.URL, secretData(g.secret)), "status/prod", "{}"))

	g.down.Store(true)
	wantError(t, replace(t, openBranches(t, repo.URL, secretData(g.secret)), "status/prod", "[]"), "GitHub answered 401")
	for key, want := range map[string]string{
		"githubAppInstallationID": "is not a number", "githubAppPrivateKey": "not an RSA key", "githubAppBaseURL": "not the address", "password": "keep one",
	} {
		data := maps.Clone(g.secret)
		data[key] = "hunter2"
		_, err := CredentialsFrom(secretData(data))
		wantError(t, err, want)
	}
}
